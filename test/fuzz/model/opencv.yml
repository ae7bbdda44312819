%YAML:1.0
---
seed: !!opencv-object-detector-hog
   winSize: [ 16, 32 ]
   blockSize: [ 16, 16 ]
   blockStride: [ 16, 16 ]
   cellSize: [ 16, 8 ]
   nbins: 2
   derivAperture: 1
   winSigma: -1.
   histogramNormType: 0
   L2HysThreshold: 2.0e-01
   gammaCorrection: 1
   nlevels: 64
   signedGradient: 0
   SVMDetector: [ -0.99, 0.73, -0.84, 0.09, 0.88, 0.84, -0.94, -0.83, -0.85 ]
