scdcnn_part(common)
