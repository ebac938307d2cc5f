"""The names at the top level of `claret`."""

from claret._public_paths import publish as _publish
from claret.errors import BuildError, Error, NoDeviceError
from claret.programs._kernel import Kernel, SubGroupInfo, WorkGroupInfo
from claret.programs._program import Program
from claret.programs._tune import TuningResult, TuningVariant, tune
from claret.programs.builds._build import Build
from claret.programs.launches._arguments import Local
from claret.programs.launches._launch import Launch
from claret.programs.python.common._language import atomic, grid, groups, scratch
from claret.runtime.base._flags import (
    AffinityDomain,
    AtomicCapabilities,
    DeviceEnqueueCapabilities,
    DeviceType,
    DotProductCapabilities,
    ExecCapabilities,
    FPConfig,
    LocalMemType,
    MemCacheType,
    MemFlags,
    PartitionScheme,
    QueueProperties,
    SVMCapabilities,
    USMCapabilities,
)
from claret.runtime.base._version import Version
from claret.runtime.commands._context import Context
from claret.runtime.commands._event import Event, EventStatus, EventTimes, UserEvent, wait
from claret.runtime.commands._profile import Profile, ProfileRecord, profile
from claret.runtime.commands._queue import Queue
from claret.runtime.devices._device import Device, Platform
from claret.runtime.devices._selection import device, devices, platforms
from claret.runtime.images._image import Image
from claret.runtime.images._image_format import ImageFormat
from claret.runtime.images._sampler import Sampler
from claret.runtime.memory._buffer import Buffer
from claret.runtime.memory._pinned import pinned_empty
from claret.runtime.memory._pool import PoolStats
from claret.runtime.memory._svm import SVM
from claret.runtime.recording._recorded import record

__all__ = [
    "SVM",
    "AffinityDomain",
    "AtomicCapabilities",
    "Buffer",
    "Build",
    "BuildError",
    "Context",
    "Device",
    "DeviceEnqueueCapabilities",
    "DeviceType",
    "DotProductCapabilities",
    "Error",
    "Event",
    "EventStatus",
    "EventTimes",
    "ExecCapabilities",
    "FPConfig",
    "Image",
    "ImageFormat",
    "Kernel",
    "Launch",
    "Local",
    "LocalMemType",
    "MemCacheType",
    "MemFlags",
    "NoDeviceError",
    "PartitionScheme",
    "Platform",
    "PoolStats",
    "Profile",
    "ProfileRecord",
    "Program",
    "Queue",
    "QueueProperties",
    "SVMCapabilities",
    "Sampler",
    "SubGroupInfo",
    "TuningResult",
    "TuningVariant",
    "USMCapabilities",
    "UserEvent",
    "Version",
    "WorkGroupInfo",
    "atomic",
    "device",
    "devices",
    "grid",
    "groups",
    "pinned_empty",
    "platforms",
    "profile",
    "record",
    "scratch",
    "tune",
    "wait",
]
_publish("claret", globals())
