import { Moon, Sun, SunMoon } from "lucide-react";
import { Button, readPreference, usePreference } from "../ui";

const THEMES = {
  system: { icon: SunMoon, next: "dark" },
  dark: { icon: Moon, next: "light" },
  light: { icon: Sun, next: "system" },
} as const;
type Theme = keyof typeof THEMES;

export function applyTheme(theme = readPreference<Theme>("theme", "system")) {
  document.documentElement.dataset.theme = theme;
}

export function ThemeButton() {
  const [theme, setTheme] = usePreference<Theme>("theme", "system");
  const { icon, next } = THEMES[theme] ?? THEMES.system;
  function change() {
    setTheme(next);
    applyTheme(next);
  }
  return <Button variant="quiet" icon={icon} aria-label={`Theme: ${theme}. Change to ${next}`} onClick={change} />;
}
