"""The installed package, outside the checkout. Its dependencies are borrowed from this environment."""

import shutil
import sys
import sysconfig

import pytest
from conftest import ROOT, execute


@pytest.fixture
def source(tmp_path):
    ignored = shutil.ignore_patterns(".*", "__pycache__", "demo", "tests")
    return shutil.copytree(ROOT, tmp_path / "source", ignore=ignored)


def as_wheel(source):
    execute([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", source.parent, source])
    return next(source.parent.glob("*.whl"))


def as_git_url(source):
    for words in ("init --quiet", "add .", "-c user.name=test -c user.email=test@example.com commit --quiet -m test"):
        execute(["git", *words.split()], cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_the_installed_command_runs_anywhere(small, source, tmp_path, package):
    home = tmp_path / "an env"
    execute([sys.executable, "-m", "venv", "--without-pip", home])
    execute(
        [
            sys.executable,
            "-m",
            "pip",
            "--python",
            home / "bin/python",
            "install",
            "--quiet",
            "--no-deps",
            package(source),
        ]
    )
    shutil.rmtree(source)
    site = next(home.glob("lib/*/site-packages"))
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    settings = ["--config", "batch=batch", "judge=local/words", "cache_dir=cache"]
    execute([home / "bin/samepoint", "-j2", *settings], cwd=tmp_path)
    assert small.summary["calls"] == 4 and (small.out / "report.html").exists()
    assert (site / "samepoint/_pipeline/profiles/slurm/config.yaml").exists()
