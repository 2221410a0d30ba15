"""The message types that the node publishes and that the PyPI wheels of ROS 2 lack.

Robots get them from apt. These fields give the same type hashes, which a test holds.
"""

_HEADER = "std_msgs/Header header"

DEFINITIONS = {
    "vision_msgs/Point2D": ["float64 x", "float64 y"],
    "vision_msgs/Pose2D": ["vision_msgs/Point2D position", "float64 theta"],
    "vision_msgs/BoundingBox2D": ["vision_msgs/Pose2D center", "float64 size_x", "float64 size_y"],
    "vision_msgs/ObjectHypothesis": ["string class_id", "float64 score"],
    "vision_msgs/ObjectHypothesisWithPose": [
        "vision_msgs/ObjectHypothesis hypothesis",
        "geometry_msgs/PoseWithCovariance pose",
    ],
    "vision_msgs/Detection2D": [
        _HEADER,
        "vision_msgs/ObjectHypothesisWithPose[] results",
        "vision_msgs/BoundingBox2D bbox",
        "string id",
    ],
    "vision_msgs/Detection2DArray": [_HEADER, "vision_msgs/Detection2D[] detections"],
    "hri_msgs/Expression": [
        _HEADER,
        "string expression",
        "float32 valence",
        "float32 arousal",
        "float32 confidence",
    ],
    "hri_msgs/NormalizedPointOfInterest2D": ["float32 x", "float32 y", "float32 c"],
    "hri_msgs/FacialLandmarks": [
        _HEADER,
        "hri_msgs/NormalizedPointOfInterest2D[70] landmarks",
        "uint32 height",
        "uint32 width",
    ],
    "hri_msgs/FacialActionUnits": [_HEADER, "float32[99] intensity", "float32[99] confidence"],
    "hri_msgs/IdsList": [_HEADER, "string[] ids"],
    "hri_msgs/NormalizedRegionOfInterest2D": [
        _HEADER,
        *(f"float32 {name}" for name in ("xmin", "ymin", "xmax", "ymax", "c")),
    ],
    "tf2_msgs/TFMessage": ["geometry_msgs/TransformStamped[] transforms"],
}
