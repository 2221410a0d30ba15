"""Each head with its label, as a visualization_msgs/MarkerArray."""

from __future__ import annotations

from typing import NamedTuple

from fer_ros.display.drawing import face_colour
from fer_ros.faces.location import Location
from fer_ros.messages.cdr import Header, Message
from fer_ros.messages.results import Results
from fer_ros.messages.transforms import Transform, tf_message
from fer_ros.observation import Face

ARROW, SPHERE, TEXT = 0, 2, 9
ADD, DELETE_ALL = 0, 3
LIFETIME_SECONDS = 3  # so that the heads of a node that was killed do not stay
LABEL_METRES = 0.18  # above the eyes
UNTURNED = (0.0, 0.0, 0.0, 1.0)
# From an optical frame to one at the same place with x forward and z up.
UPRIGHT = Location((0.0, 0.0, 0.0), (0.5, -0.5, 0.5, 0.5))


class Marker(NamedTuple):
    namespace: str = ""
    id: int = 0
    type: int = ARROW
    action: int = ADD
    location: Location = Location((0.0, 0.0, 0.0), UNTURNED)
    scale: tuple[float, float, float] = (0.0, 0.0, 0.0)
    colour: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)  # red, green, blue, opacity
    text: str = ""


def marker_frame(results: Results) -> str:
    """The image's frame. Viewers draw nothing in a frame without a name."""
    return results.header.frame_id or "camera"


def view_transform(results: Results, view_frame: str) -> bytes:
    """A TFMessage with an upright frame at the camera, in which a viewer can show the markers."""
    return tf_message(0, [Transform(marker_frame(results), view_frame, UPRIGHT)])


def marker_array(results: Results) -> bytes:
    """Markers that replace all earlier ones, in CDR. Faces without a position have none."""
    markers = [Marker(action=DELETE_ALL)]
    if results.camera is not None:
        for face in results.seen.faces:
            markers += _markers_of(face, results)
    message = Message()
    message.integers(len(markers))
    header = Header(results.header.stamp_ns, marker_frame(results))
    for marker in markers:
        _add(message, header, marker)
    return bytes(message)


def _markers_of(face: Face, results: Results) -> list[Marker]:
    blue, green, red = (channel / 255 for channel in face_colour(face, results.seen))
    solid, clear = (red, green, blue, 1.0), (red, green, blue, 0.6)
    head = results.location(face)
    x, y, z = head.position
    above = Location((x, y - LABEL_METRES, z), UNTURNED)
    label = f"{results.face_id(face.id)}: {face.expression}"
    if face.speaking:
        label += ", speaking"
    return [
        Marker("head", face.id, SPHERE, ADD, head, (0.18, 0.15, 0.22), clear),
        Marker("facing", face.id, ARROW, ADD, head, (0.3, 0.02, 0.02), solid),
        # RViz2 reads a text's x as the width of a space.
        Marker("label", face.id, TEXT, ADD, above, (0.02, 0.0, 0.06), solid, label),
    ]


def _add(message: Message, header: Header, marker: Marker) -> None:
    message.header(header)
    message.text(marker.namespace)
    message.integers(marker.id, marker.type, marker.action)
    message.doubles(*marker.location.position, *marker.location.orientation, *marker.scale)
    message.floats(*marker.colour)
    message.integers(LIFETIME_SECONDS, 0)
    # frame_locked: drawn by the latest TF, since a fresh image is often ahead of a robot's TF.
    message.boolean(True)
    message.integers(0, 0)  # points, colors
    message.text("")  # texture_resource
    message.header(Header(0, ""))  # texture
    message.text("")
    message.integers(0, 0)  # the texture's data, uv_coordinates
    message.text(marker.text)
    message.text("")  # mesh_resource
    message.text("")  # mesh_file
    message.integers(0)
    message.boolean(False)  # mesh_use_embedded_materials
