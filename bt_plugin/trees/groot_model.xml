<root BTCPP_format="4">
    <TreeNodesModel>
        <Condition ID="IsExpression">
            <input_port name="topic" type="std::string" default="fer/expression">The node's expression topic</input_port>
            <input_port name="max_age_seconds" type="double" default="1">A longer silence is FAILURE</input_port>
            <input_port name="hold_seconds" type="double" default="0">How long it must have lasted without a break</input_port>
            <input_port name="face_id" type="std::string">Ask about this face instead of the addressee</input_port>
            <input_port name="custom_labels" type="bool" default="false">Allow the labels of a model of your own</input_port>
            <input_port name="labels" type="std::string">One word or several, such as happy;surprised</input_port>
        </Condition>
        <Condition ID="IsFacePresent">
            <input_port name="topic" type="std::string" default="fer/expression">The node's expression topic</input_port>
            <input_port name="max_age_seconds" type="double" default="1">A longer silence is FAILURE</input_port>
            <input_port name="hold_seconds" type="double" default="0">How long it must have lasted without a break</input_port>
            <input_port name="face_id" type="std::string">Ask about this face instead of the addressee</input_port>
            <input_port name="accept_unknown" type="bool" default="true">Count a face that has no label</input_port>
        </Condition>
        <Action ID="WaitForExpression">
            <input_port name="timeout_seconds" type="double" default="10">FAILURE after this long</input_port>
            <input_port name="topic" type="std::string" default="fer/expression">The node's expression topic</input_port>
            <input_port name="max_age_seconds" type="double" default="1">A longer silence is FAILURE</input_port>
            <input_port name="hold_seconds" type="double" default="0">How long it must have lasted without a break</input_port>
            <input_port name="face_id" type="std::string">Ask about this face instead of the addressee</input_port>
            <input_port name="custom_labels" type="bool" default="false">Allow the labels of a model of your own</input_port>
            <input_port name="labels" type="std::string">One word or several, such as happy;surprised</input_port>
        </Action>
    </TreeNodesModel>
</root>
