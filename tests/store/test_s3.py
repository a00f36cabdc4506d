"""Media on an S3-compatible server: moto's, on loopback."""

import pytest

from puzzlemate.errors import NotFoundError, UnavailableError
from puzzlemate.media import Frame
from puzzlemate.settings import load_settings
from puzzlemate.store import Store
from puzzlemate.store.media_files import MediaFiles
from tests.store.rows import add_session, make_turn


@pytest.fixture
def bucket(monkeypatch):
    import boto3
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    for name, value in {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }.items():
        monkeypatch.setenv(name, value)
    boto3.client("s3").create_bucket(Bucket="studies")
    yield "s3://studies/media"
    server.stop()


def test_frames_are_kept_in_a_bucket_and_removed_by_owner(bucket):
    with Store.open(load_settings(flags={"store": {"media_url": bucket}})) as store:
        turn = make_turn(add_session(store).id, frame_sequence_id="f_1")
        store.log.write_turn(turn, [Frame(b"pixels", 1)])
        key = f"sessions/{turn.session_id}/f_1/0.jpg"
        assert (MediaFiles(bucket).keys("sessions"), store.log.frame(turn.id, 0).jpeg) == ([key], b"pixels")
        store.media.remove(f"sessions/{turn.session_id}")
        with pytest.raises(NotFoundError):
            store.log.frame(turn.id, 0)
        assert len(store.media.keys()) == 1
    with pytest.raises(UnavailableError, match="no-such-bucket"):
        MediaFiles("s3://no-such-bucket").write("a.jpg", b"")
