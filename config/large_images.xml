<?xml version="1.0" encoding="UTF-8"?>
<!-- For a camera driver on Fast DDS. The default shared-memory segment, 512 KiB, is smaller than one
     image, so best-effort frames are lost and reliable ones are late. Start the driver with
     FASTRTPS_DEFAULT_PROFILES_FILE set to this file. It overrides Humble's ROS_LOCALHOST_ONLY. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>images</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>other_machines</transport_id>
      <type>UDPv4</type>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="fer_large_images" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>images</transport_id>
        <transport_id>other_machines</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
