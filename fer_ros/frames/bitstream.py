"""What the packets of an H.264 or HEVC stream (Annex B) say of themselves, without decoding."""

from __future__ import annotations

from collections.abc import Iterator

H264, HEVC = "H.264", "HEVC"
START_CODE = b"\0\0\1"
HEADER_BYTES = 256  # of a unit: more than the fields that are read here take

# H.264's types of unit.
SLICE, KEY_SLICE, SEI, SEQUENCE_PARAMETERS = 1, 5, 6, 7
# Its profiles whose sequence parameters describe the chroma and the bit depth.
HIGH_PROFILES = (44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244)
HEVC_SLICES = range(32)


def units(packet: bytes) -> Iterator[bytes]:
    """The first bytes of each of a packet's units."""
    start = packet.find(START_CODE)
    while start >= 0:
        start += len(START_CODE)
        if len(unit := packet[start : start + HEADER_BYTES]) >= 2:
            yield unit
        start = packet.find(START_CODE, start)


def codec_of(packet: bytes) -> str:
    """H264, HEVC, or an empty string for anything else. A message's `format` is often wrong."""
    if not packet.startswith((START_CODE, b"\0" + START_CODE)):
        return ""
    for unit in units(packet):
        # HEVC's header has two bytes, with the layer 0 and a temporal level from 1 to 7.
        is_hevc = unit[0] % 2 == 0 and unit[0] != SEI and 1 <= unit[1] <= 7
        return HEVC if is_hevc else H264
    return ""


def has_picture(packet: bytes, codec: str) -> bool:
    """Some encoders send their parameter sets in a packet of their own."""
    if codec == HEVC:
        return any(unit[0] >> 1 in HEVC_SLICES for unit in units(packet))
    return any(unit[0] & 31 in (SLICE, KEY_SLICE) for unit in units(packet))


class _Bits:
    """Raises ValueError at the end of the unit."""

    def __init__(self, unit: bytes) -> None:
        payload = unit[1:].replace(b"\0\0\3", b"\0\0")
        self._value, self._left = int.from_bytes(payload, "big"), 8 * len(payload)

    def fixed(self, count: int) -> int:
        self._left -= count
        return (self._value >> self._left) % (1 << count)

    def golomb(self) -> int:
        zeros = 0
        while not self.fixed(1):
            zeros += 1
        return (1 << zeros) - 1 + self.fixed(zeros)


def _skip_scaling_list(bits: _Bits, length: int) -> None:
    scale = 8
    for _ in range(length):
        code = bits.golomb()
        scale += (code + 1) // 2 if code % 2 else -code // 2
        if scale % 256 == 0:
            return


def _frame_number_bits(unit: bytes) -> int:
    """How many bits a slice's `frame_num` has, by these sequence parameters."""
    bits = _Bits(unit)
    profile = bits.fixed(24) >> 16
    bits.golomb()  # the parameters' id
    if profile in HIGH_PROFILES:
        full_chroma = bits.golomb() == 3
        if full_chroma:
            bits.fixed(1)
        bits.golomb()  # the depth of the luma
        bits.golomb()  # and of the chroma
        if bits.fixed(2) % 2:
            for index in range(12 if full_chroma else 8):
                if bits.fixed(1):
                    _skip_scaling_list(bits, 16 if index < 6 else 64)
    return min(bits.golomb() + 4, 16)


class LossDetector:
    """Notices that an H.264 picture which others refer to is missing, by the pictures' numbers.

    FFmpeg does that for HEVC. For H.264 it paints over the loss and says nothing.
    """

    def __init__(self) -> None:
        self._bits = 0
        self._reference: int | None = None  # the number of the latest picture to refer to

    def follows_loss(self, packet: bytes) -> bool:
        """To be called with every packet, in order."""
        try:
            for unit in units(packet):
                if unit[0] & 31 == SEQUENCE_PARAMETERS:
                    self._bits = _frame_number_bits(unit)
                elif unit[0] & 31 in (SLICE, KEY_SLICE) and self._bits:
                    return self._skips_a_number(unit)
        except ValueError:
            return True
        return False

    def _skips_a_number(self, unit: bytes) -> bool:
        bits = _Bits(unit)
        for _ in range(3):  # the first block, the slice's type and its parameters' id
            bits.golomb()
        number, before = bits.fixed(self._bits), self._reference
        is_reference = unit[0] >> 5 != 0
        self._reference = number if is_reference else number - 1
        if before is None or unit[0] & 31 == KEY_SLICE:
            return False
        return (number - before) % (1 << self._bits) > 1
