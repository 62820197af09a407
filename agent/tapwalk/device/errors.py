"""Ways in which a device call fails. Unless it is `NotDelivered`, an action may have landed."""

from tapwalk.errors import TapwalkError


class DeviceError(TapwalkError):
    """A call failed. If it was an action, nobody knows whether it landed."""


class DeviceTimeout(DeviceError):
    """A call passed its deadline."""


class ReplyLost(DeviceError):
    """The device took the call and is well, but its answer did not arrive."""


class NotDelivered(DeviceError):
    """A call failed before it could have had any effect."""
