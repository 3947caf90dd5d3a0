scdcnn_part(. PUBLIC scdcnn::accelerator scdcnn::driver)
set_target_properties(scdcnn_platform PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
