# The defaults. Copy the lines that you change into a file of your own: params_file:=FILE.
/**:
  ros__parameters:
    # Which embedded classifier to use.
    method: cnn
    # A file from `fer train` or `fer teach`, used in place of `method`.
    model: ""
    # What runs the networks; auto is onnxruntime where it is installed.
    runtime: auto
    # Degrees clockwise that would turn the image upright.
    rotation: 0
    # Smallest face to look for, in pixels; 0 is a 20th of the shorter side.
    min_face_size: 0
    # Most faces to report; the largest are taken.
    max_faces: 32
    # Score that a new face needs.
    min_face_score: 0.8
    # x, y, width and height in pixels of each region, such as a poster, to ignore.
    # ignore_regions: [0, 0, 120, 160]
    # Time between searches for newcomers.
    scan_seconds: 0.2
    # Embedded cnn: 0 expects mostly neutral and happy; 1, all labels alike.
    prior_balance: 0.35
    # Below this probability the label is unknown.
    min_confidence: 0.5
    # A face of fewer pixels is unknown.
    min_label_size: 20
    # A face turned by more degrees is unknown.
    max_turn: 50.0
    # How long a clear expression must last.
    onset_seconds: 0.18
    # Shortest time that a label stays.
    hold_seconds: 0.4
    # How long someone unseen keeps their id.
    visit_seconds: 4.0
    # The same, for someone whom the camera has turned away from.
    out_of_view_seconds: 10.0
    # How long someone must face the camera to become the addressee.
    addressee_seconds: 0.3
    # Degrees across the image's width, for positions without camera_info; 0 gives none.
    field_of_view: 60.0
    # Configure and activate without a lifecycle manager.
    autostart: true
    # auto takes `<image>/compressed` only when there is no raw topic.
    image_transport: auto
    # Most frames to process a second; 0 is all.
    max_rate: 0.0
    # Seconds without a fresh frame that mean no_camera.
    camera_timeout: 0.7
    # Also publish REP-155's face topics and TF frames.
    ros4hri: false
    # Where those topics go; /humans is outside the node's own namespace.
    ros4hri_namespace: humans
