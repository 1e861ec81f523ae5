kernel: crop_image
args:
  source:
    fields:
      width: {min: 1, max: 48}
      height: {min: 1, max: 48}
      pitch: ceil_div(source.width, 16) * 16
      pixels: {length: source.pitch * source.height}
  result:
    fields:
      width: {min: 1, max: source.width}
      height: {min: 1, max: source.height}
      pitch: ceil_div(result.width, 16) * 16
      pixels: {length: result.pitch * result.height, role: out}
block: [[16, 4, 1], [8, 8, 1]]
grid: ["ceil_div(result.width, blockDim.x)", "ceil_div(result.height, blockDim.y)", 1]
