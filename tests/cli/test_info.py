import json

import pytest
import typer
from typer.testing import CliRunner

import claret as cl
from claret.cli import _info
from tests.scripted import GTX_1060, FakePlatform, ScriptedDriver


def info(*arguments):
    app = typer.Typer()
    _info.register(app)
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def test_the_table_has_a_line_for_each_device_and_marks_the_default(fast_device):
    rows = [line for line in info().splitlines() if line[2:3].isdigit()]
    assert len(rows) == len(cl.devices())
    for row, device in zip(rows, cl.devices(), strict=True):
        assert cl.device(row[2:].split()[0]) is device
        assert device.name in row
        assert row.startswith("*") == (device is fast_device)


def test_all_and_json_have_every_property(fast_device):
    text, document = info("--all"), json.loads(info("--json"))
    described = [device for platform in document["platforms"] for device in platform["devices"]]
    assert cl.device(document["default"]) is fast_device
    for entry, device in zip(described, cl.devices(), strict=True):
        assert entry["properties"].keys() == device.properties().keys()
        assert entry["properties"]["CL_DEVICE_EXTENSIONS"] == sorted(device.extensions)
        assert entry["properties"]["CL_DEVICE_VERSION"] == str(device.version)
        assert all(name in text for name in device.properties())


def test_a_drivers_text_stays_text():
    name = '[bold]"x"[/red] \x1b[2J\nfake'
    with ScriptedDriver(FakePlatform(GTX_1060 | {"CL_DEVICE_NAME": name})):
        for text in (info(), info("--all")):
            assert '[bold]"x"[/red] [2J fake' in text
            assert "\x1b" not in text
        assert json.loads(info("--json"))["platforms"][0]["devices"][0]["name"] == name


def test_a_selector_narrows_it_and_no_device_is_an_error():
    with ScriptedDriver(FakePlatform(GTX_1060, GTX_1060 | {"CL_DEVICE_NAME": "Second"})):
        assert "GTX" not in info("second", "--all")
        with pytest.raises(cl.NoDeviceError, match="radeon"):
            info("radeon")
