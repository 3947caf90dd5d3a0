# Unicorn is under the GPL, so nothing but scdcnn-riscv may link this.
scdcnn_part(. PUBLIC scdcnn::platform PRIVATE PkgConfig::Unicorn fmt::fmt)
set_target_properties(scdcnn_riscv PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
