import pytest
from support.mail import ANN, BOB, CAT, SENDER, serve  # noqa: F401
from support.runs import LABELS, invoke, write_config

OPEN = [{"metric": "recall", "min": 0.9}]


@pytest.fixture
def server(serve):  # noqa: F811
    return serve(script={BOB: ["550 5.1.1 No such user"]})


def mailing(server, folder, to, dataset=None, smtp=None, **keys):
    email = {
        "from": SENDER,
        "to": to,
        "on_failure": [CAT],
        "smtp": server.settings(**smtp or {}),
        "attach": "summary",
    }
    return write_config(folder, dataset, email=email, **keys)


@pytest.mark.slow
@pytest.mark.parametrize(("to", "status"), [([ANN], 3), ([ANN, BOB], 4)])
def test_undelivered_wins_over_an_open_requirement(server, tmp_path, to, status):
    config = mailing(server, tmp_path, to, requirements=OPEN)
    assert invoke("build", config, "--send", "--format", "json").exit_code == status
    assert server.recipients == ([[ANN], [CAT]] if status == 4 else [[ANN]])
    assert next(tmp_path.rglob("delivery.json"))
    assert invoke("verify", tmp_path / "output").exit_code == 0


@pytest.mark.slow
@pytest.mark.parametrize("options", [["--dry-run"], ["--dry-run", "--send"]])
def test_a_dry_run_sends_nothing_and_its_draft_goes_with_the_report(server, tmp_path, options):
    build = ["build", mailing(server, tmp_path, [ANN]), "--out", tmp_path, "--format", "json"]
    assert invoke(*build, *options).exit_code == 0
    assert (tmp_path / "message.eml").exists()
    assert invoke(*build).exit_code == 0
    assert not (tmp_path / "message.eml").exists() and server.connections == 0


@pytest.mark.slow
def test_a_replaced_report_leaves_no_delivery_record(server, tmp_path):
    build = ["build", mailing(server, tmp_path, [ANN]), "--out", tmp_path / "o", "--format", "json"]
    invoke(*build, "--send")
    assert (tmp_path / "o/delivery.json").exists()
    invoke(*build)
    assert not (tmp_path / "o/delivery.json").exists()


def test_a_failed_build_sends_the_notice(server, tmp_path):
    done = invoke("build", mailing(server, tmp_path, [ANN], LABELS), "--send", "--format", "json")
    assert done.exit_code == 2 and "feed.csv" in done.stderr and server.recipients == [[CAT]]


def test_a_missing_secret_is_found_before_the_data_is_read(server, tmp_path):
    config = mailing(server, tmp_path, [ANN], LABELS, {"username": "robot", "password_env": "NO_SUCH_SECRET"})
    done = invoke("build", config, "--send", "--format", "json")
    assert done.exit_code == 2 and "NO_SUCH_SECRET" in done.stderr and "feed.csv" not in done.stderr


def test_a_mail_with_no_pdf_typesets_none(server, tmp_path):
    email = {"from": SENDER, "to": ANN, "smtp": server.settings(), "attach": "html"}
    done = invoke("build", write_config(tmp_path, email=email), "--send", "--format", "html")
    assert (done.exit_code, server.recipients) == (0, [[ANN]])
    assert not list(tmp_path.rglob("*.pdf"))


@pytest.mark.slow
def test_a_build_says_what_could_not_be_mailed_or_verified(server, tmp_path, monkeypatch):
    build = ["build", mailing(server, tmp_path, [ANN]), "--format", "summary"]
    assert "Warning" not in invoke(*build).output
    monkeypatch.setattr("reportgen.pipeline.build.USUAL_MAIL_LIMIT", 10_000)
    monkeypatch.setattr("reportgen.archive.stored_pdf.largest_attachment", lambda pdf: 100)
    said = " ".join(invoke(*build).output.split())
    assert "many servers refuse over 0.01 MB" in said
    assert "more figures than `verify` and `render` will unpack" in said
