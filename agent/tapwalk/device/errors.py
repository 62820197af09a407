"""Ways in which a device call fails."""

from tapwalk.errors import TapwalkError


class DeviceError(TapwalkError):
    """A call to a device failed. If the call was an action, it may or may not have landed."""


class DeviceTimeout(DeviceError):
    """A call to a device passed its deadline."""


class ReplyLost(DeviceError):
    """The device took the call and still works, but its answer did not arrive."""


class NotDelivered(DeviceError):
    """A call failed before it could have had any effect, so it is safe to send again."""


class InputRefused(TapwalkError):
    """The device will take no input until its owner allows it. Trying again cannot help."""
