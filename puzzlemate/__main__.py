from puzzlemate.cli import main

main()
