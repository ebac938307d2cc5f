"""A driver that tests can script, loaded through the function provider.

    with ScriptedDriver("oclgrind") as driver:           # a real driver, by a selector
        driver.fail("clCreateBuffer", CL_OUT_OF_RESOURCES)
        ...
        assert driver.leaks() == []

    with ScriptedDriver(FakePlatform(GTX_1060), "pocl"):  # hardware that we lack, beside a real platform
        ...

Inside the `with`, Claret sees the scripted platforms alone. Afterwards the objects made in it raise
UnloadedError, and whatever was loaded before is back, with its objects still valid.
"""

from tests.scripted.driver import Call, ScriptedDriver
from tests.scripted.fake import FakePlatform
from tests.scripted.hardware import GTX_1060
from tests.scripted.session import set_aside

__all__ = ["GTX_1060", "Call", "FakePlatform", "ScriptedDriver", "set_aside"]
