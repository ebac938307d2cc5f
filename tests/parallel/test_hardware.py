import pytest

import claret as cl
from claret._registry import constants as c
from claret.parallel._hardware import chosen_devices
from tests.scripted import GTX_1060, FakePlatform, ScriptedDriver


def card(name, bus=None):
    if bus is None:
        return GTX_1060 | {"CL_DEVICE_NAME": name}
    slot = b"".join(number.to_bytes(4, "little") for number in (0, bus, 0, 0))
    return card(name) | {"CL_DEVICE_EXTENSIONS": "cl_khr_pci_bus_info", "CL_DEVICE_PCI_BUS_INFO_KHR": slot}


def processor(name):
    return card(name) | {"CL_DEVICE_TYPE": c.CL_DEVICE_TYPE_CPU}


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ([card("A 100"), card("A 100")], [], ["A 100", "A 100"]),
        ([card("A 100"), card("A 100")], [card("Mesa A(TM) 100 (rev 2)")] * 2, ["A 100", "A 100"]),
        ([card("A 100")], [card("A 100")] * 2, ["A 100", "A 100"]),
        ([card("A 100")], [card("A 200")], ["A 100", "A 200"]),
        ([card("A 100", bus=1)], [card("gfx90", bus=1), card("A 100", bus=2)], ["A 100", "A 100"]),
        ([processor("Xeon"), card("A 100")], [processor("pthread"), card("llvmpipe")], ["A 100", "Xeon"]),
        ([card("A 100")], [card("FPGA Emulation Device")], ["A 100"]),
        ([processor("one"), processor("two")], [], ["one", "two"]),
    ],
)
def test_each_physical_device_is_chosen_once(first, second, expected):
    with ScriptedDriver(FakePlatform(*first), FakePlatform(*second, CL_PLATFORM_NAME="Other")):
        assert [device.name for device in chosen_devices(None)] == expected


def test_a_list_is_taken_as_it_is():
    assert chosen_devices(cl.devices() * 2) == cl.devices()
    with pytest.raises(ValueError, match="empty"):
        chosen_devices([])
    with pytest.raises(cl.NoDeviceError, match="no such thing"):
        chosen_devices("no such thing")
