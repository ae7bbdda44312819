<?xml version="1.0"?>
<opencv_storage>
<seed type_id="opencv-object-detector-hog">
  <winSize>16 32</winSize>
  <blockSize>16 16</blockSize>
  <blockStride>16 16</blockStride>
  <cellSize>16 8</cellSize>
  <nbins>2</nbins>
  <derivAperture>1</derivAperture>
  <winSigma>-1.</winSigma>
  <histogramNormType>0</histogramNormType>
  <L2HysThreshold>2.0e-01</L2HysThreshold>
  <gammaCorrection>1</gammaCorrection>
  <nlevels>64</nlevels>
  <signedGradient>0</signedGradient>
  <SVMDetector>-0.99 0.73 -0.84 0.09 0.88 0.84 -0.94 -0.83 -0.85</SVMDetector>
</seed>
</opencv_storage>
