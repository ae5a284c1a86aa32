"""What OpenVINO says that it cannot do."""

CONTRACT = ()
