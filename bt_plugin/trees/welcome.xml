<?xml version="1.0"?>
<!-- Waits for someone, greets them and answers a smile. Say belongs to the program that runs it. -->
<root BTCPP_format="4" main_tree_to_execute="Welcome">
  <BehaviorTree ID="Welcome">
    <Sequence>
      <RetryUntilSuccessful num_attempts="-1">
        <Delay delay_msec="100">
          <IsFacePresent accept_unknown="false"/>
        </Delay>
      </RetryUntilSuccessful>
      <Say text="Hello!"/>
      <ReactiveSequence>
        <Inverter>
          <IsExpression labels="angry;scared" hold_seconds="1"/>
        </Inverter>
        <WaitForExpression labels="happy" hold_seconds="0.3" timeout_seconds="10"/>
      </ReactiveSequence>
      <Say text="Glad to see you."/>
    </Sequence>
  </BehaviorTree>

  <TreeNodesModel>
    <Action ID="Say">
      <input_port name="text"/>
    </Action>
  </TreeNodesModel>
</root>
