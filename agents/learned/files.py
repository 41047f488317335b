"""A network's file: a NumPy .npz archive of its parameters, with a header in JSON."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy

from jiumoku.agents.learned.compiled import CompiledNetwork
from jiumoku.agents.learned.network import Network
from jiumoku.envs import Game
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.kinds import KINDS, name_of
from jiumoku.envs.support.checks import check_format, one_of
from jiumoku.envs.support.files import FilePath, write_atomically
from jiumoku.envs.support.paths import as_path

FORMAT = "jiumoku-network"
# A version keeps its arithmetic, so that a stored network keeps its exact moves.
_VERSIONS: dict[int, type[Network]] = {1: Network, 2: CompiledNetwork}
MAX_BYTES = 256 << 20  # of the file, and of its arrays once unpacked
MAX_ARRAYS = 1000

# The methods of numpy.savez and savez_compressed. zipfile would unpack the others without a limit.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
# What zipfile and NumPy raise on damaged bytes, besides ValueError.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, TokenError)


def save_network(
    path: FilePath, game: Game, parameters: Mapping[str, Any], *, stone_value: float = 0
) -> None:
    """Write the file that `learned:path=FILE` plays.

    Args:
        path: replaced in one step, so that a crash leaves the old file or the new.
        game: any board with the size and rules that the network was trained for.
        parameters: the `state_dict()` of a `ConvNetwork` on any device, or NumPy arrays.
        stone_value: the reward for a stone, if the network learned to predict such rewards.
    """
    if not isinstance(game, Game):
        raise TypeError(f"expected a Gomoku or Jiu game, not {type(game).__name__}")
    if not isinstance(parameters, Mapping):
        raise TypeError(f"expected a network's state_dict(), not {type(parameters).__name__}")
    arrays: dict[str, Any] = {name: _as_array(values) for name, values in parameters.items()}
    # Through a network, so that no file is written that could not be played.
    write_network(path, Network(game, arrays, stone_value))


def write_network(path: FilePath, network: Network) -> None:
    header: dict[str, Any] = {
        "format": FORMAT,
        "version": next(number for number, kind in _VERSIONS.items() if type(network) is kind),
        "game": name_of(type(network.game)),
        "options": network.game.options,
    }
    if network.stone_value:
        header["stone_value"] = network.stone_value
    write_atomically(path, pack_archive(header, network.parameters()))


def load_network(path: FilePath) -> Network:
    """Read a network's file. A ValueError starts with the path and names the fault."""
    with read_archive(path, "network file") as (header, arrays):
        kind, game, stone_value = _read_header(header)
        return kind(game, arrays, stone_value)


def pack_archive(header: Mapping[str, Any], arrays: Mapping[str, Any]) -> bytes:
    archive = io.BytesIO()
    np.savez(archive, header=json.dumps(header), **arrays)
    _check_size(archive.tell(), len(arrays) + 1)
    return archive.getvalue()


@contextmanager
def read_archive(path: FilePath, noun: str) -> Iterator[tuple[Any, dict[str, Array]]]:
    """The parsed header and the arrays. A fault that the block finds is blamed on the file."""
    with as_path(path).open("rb") as file:
        try:
            _check_size(file.seek(0, io.SEEK_END), 0)
            with zipfile.ZipFile(file) as archive:
                arrays = _read_arrays(archive, noun)
            yield _parse(arrays.pop("header"), noun), arrays
        except _DAMAGE as error:
            raise ValueError(f"{path}: this is not a {noun}, or is damaged: {error}") from None
        except (TypeError, ValueError) as error:
            raise ValueError(f"{path}: {error}") from None


def _as_array(values: Any) -> Array:
    return np.asarray(values.detach().cpu().float() if hasattr(values, "detach") else values)


def _check_size(size: int, arrays: int) -> None:
    if size > MAX_BYTES or arrays > MAX_ARRAYS:
        raise ValueError(f"a network may have at most {MAX_BYTES:,} bytes in {MAX_ARRAYS:,} arrays")


def _read_arrays(archive: zipfile.ZipFile, noun: str) -> dict[str, Array]:
    members = archive.infolist()
    _check_size(sum(member.file_size for member in members), len(members))
    if "header.npy" not in archive.namelist():
        raise ValueError(f"this is not a {noun}, as jiumoku writes one: it has no header")
    return {m.filename.removesuffix(".npy"): _read_array(archive, m) for m in members}


def _read_array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Array:
    """As `numpy.load`, which would allocate whatever size a damaged array claims to have."""
    if member.compress_type not in _METHODS:
        raise ValueError(f"{member.filename!r:.100} must be stored or deflated")
    with archive.open(member) as packed:
        stream = io.BytesIO(packed.read(member.file_size))
    try:
        is_short = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_short else npy.read_array_header_2_0
        shape, _, dtype = read_header(stream)
    except ValueError:
        raise ValueError(f"{member.filename!r:.100} is not a NumPy array") from None
    if dtype.hasobject or stream.tell() + math.prod(shape) * dtype.itemsize != member.file_size:
        raise ValueError(f"{member.filename!r:.100} is damaged, or is not a plain array")
    stream.seek(0)
    return npy.read_array(stream, allow_pickle=False)


def _parse(text: Array, noun: str) -> Any:
    try:
        return json.loads(text.item())
    except (TypeError, ValueError) as error:
        raise ValueError(f"this is not a {noun}: its header is not JSON: {error}") from None


def _read_header(header: Any) -> tuple[type[Network], Game, Any]:
    version = check_format(header, FORMAT, max(_VERSIONS), "this is not a network file: its header")
    if not isinstance(header.get("options"), dict):
        raise ValueError('"options" must hold the size and rules of the game')
    game = KINDS[one_of("game", header.get("game"), KINDS)](**header["options"])
    return _VERSIONS[version], game, header.get("stone_value", 0)
