vflow_model: 1
label: "café"
object: [2, 1.5, 12, 12]
min_height: 12
antialias: true
hog:
  window: [16, 16]
  block: [16, 16]
  block_stride: [8, 8]
  cell: [8, 8]
  bins: 2
  signed: false
  gamma: true
  colour: false
  sigma: 4
  norm: l2-hys
  clip: 0.2
svm:
  bias: -1.5
  weights: [-0.65, 0.46, 0.96, -0.83, -0.34, -0.69, 0.27, 0.95]
