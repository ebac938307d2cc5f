"""The names at the top level of `claret`."""

from claret.errors import BuildError, Error, NoDeviceError
from claret.programs._arguments import Local
from claret.programs._build import Build
from claret.programs._kernel import Kernel, SubGroupInfo, WorkGroupInfo
from claret.programs._launch import Launch
from claret.programs._program import Program
from claret.runtime._buffer import Buffer
from claret.runtime._context import Context
from claret.runtime._device import Device
from claret.runtime._event import Event, EventStatus, EventTimes, UserEvent, wait
from claret.runtime._flags import (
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
from claret.runtime._image import Image
from claret.runtime._image_format import ImageFormat
from claret.runtime._pinned import pinned_empty
from claret.runtime._platform import Platform
from claret.runtime._profile import Profile, ProfileRecord, profile
from claret.runtime._queue import Queue
from claret.runtime._sampler import Sampler
from claret.runtime._selection import device, devices, platforms
from claret.runtime._svm import SVM
from claret.runtime._version import Version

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
    "Profile",
    "ProfileRecord",
    "Program",
    "Queue",
    "QueueProperties",
    "SVMCapabilities",
    "Sampler",
    "SubGroupInfo",
    "USMCapabilities",
    "UserEvent",
    "Version",
    "WorkGroupInfo",
    "device",
    "devices",
    "pinned_empty",
    "platforms",
    "profile",
    "wait",
]
