"""Builds scenes.cu, gives it its textures, and renders batches of pairs with it."""

import ctypes
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import torch
import torch.nn.functional as F
from torch import Tensor

# As in scenes.cu.
TEXTURE_SIDE = 512
MIP_LEVELS = 8
PLANES = 9

PROCEDURAL_PER_PHOTOGRAPH = 0.6


def build_renderer(device: torch.device) -> ctypes.CDLL:
    compiler = "nvcc -O3 --use_fast_math -arch=native -Xcompiler" if device.type == "cuda" else "g++ -O2 -x c++"
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/scenes.so"
        source = Path(__file__).with_name("scenes.cu")
        subprocess.run([*compiler.split(), "-fPIC", "-shared", source, "-o", library], check=True)
        return ctypes.CDLL(library)


def read_texture(path: Path) -> Tensor:
    """The central square of a photograph, as RGBA."""
    image = cv2.imread(str(path))
    if image is None:
        raise ValueError(f"{path}: not a picture")
    side = min(image.shape[:2])
    top, left = ((length - side) // 2 for length in image.shape[:2])
    method = cv2.INTER_AREA if side > TEXTURE_SIDE else cv2.INTER_CUBIC
    square = cv2.resize(image[top : top + side, left : left + side], (TEXTURE_SIDE,) * 2, interpolation=method)
    return torch.from_numpy(cv2.cvtColor(square, cv2.COLOR_BGR2RGBA))


def with_mipmaps(textures: Tensor) -> Tensor:
    """(N, side, side, 4) to (N, texels of all levels, 4)."""
    planes = textures.permute(0, 3, 1, 2).float()
    levels = [F.avg_pool2d(planes, 2**level).round().byte().flatten(2) for level in range(MIP_LEVELS)]
    return torch.cat(levels, 2).mT.contiguous()


class Renderer:
    def __init__(self, photographs: Path, device: torch.device) -> None:
        paths = sorted(path for path in photographs.iterdir() if path.suffix.lower() in (".jpg", ".jpeg", ".png"))
        if not paths:
            raise ValueError(f"{photographs}: holds no JPEG or PNG pictures")
        self.device = device
        with ThreadPoolExecutor() as pool:
            library = pool.submit(build_renderer, device)
            photographed = torch.stack(list(pool.map(read_texture, paths))).to(device)
        self.library = library.result()
        procedural = torch.empty_like(photographed[: round(len(paths) * PROCEDURAL_PER_PHOTOGRAPH)])
        self._launch("make_textures", procedural, len(procedural))
        self.bank = torch.cat([with_mipmaps(part) for part in torch.cat([procedural, photographed]).split(64)])

    def render(self, seed: int, count: int, height: int, width: int) -> Tensor:
        """Scenes `seed` onwards, as (count, PLANES, height, width). The sides are multiples of 16."""
        scenes = torch.empty(count * self.library.scene_bytes(), dtype=torch.uint8, pin_memory=self.bank.is_cuda)
        self.library.compose_scenes(ctypes.c_void_p(scenes.data_ptr()), seed, count, width, height, len(self.bank))
        planes = torch.empty(count, PLANES, height, width, device=self.device)
        self._launch("render", scenes.to(self.device, non_blocking=True), self.bank, count, width, height, planes)
        return planes.nan_to_num_(0, 0, 0)  # a plane seen exactly edge-on has no finite motion

    def _launch(self, name: str, *arguments: Tensor | int) -> None:
        stream = torch.cuda.current_stream().cuda_stream if self.device.type == "cuda" else None
        values = [value if isinstance(value, int) else ctypes.c_void_p(value.data_ptr()) for value in arguments]
        if status := getattr(self.library, name)(*values, ctypes.c_void_p(stream)):
            raise RuntimeError(f"scenes.cu: {name} failed with CUDA error {status}")
