import os
import subprocess
import sys

SCRIPT = """
from clamor.processors.kernel import kernel

@kernel
def double(x):
    return 2 * x

print(double(21))
"""


def test_a_kernel_runs_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # a file, since permissions would not stop root
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    command = [sys.executable, tmp_path / "script.py"]
    assert subprocess.check_output(command, env=os.environ | homes, text=True) == "42\n"


def test_a_compiled_kernel_is_loaded_without_the_compiler(tmp_path):
    (tmp_path / "script.py").write_text(
        f"{SCRIPT}import sys; print('numba.np.linalg' in sys.modules)"
    )
    command = [sys.executable, tmp_path / "script.py"]
    said = [subprocess.check_output(command, text=True).split() for _ in range(2)]
    assert said == [["42", "True"], ["42", "False"]]
