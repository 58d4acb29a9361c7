import os
import shutil
import subprocess
import sys

import pytest

from sasi_core.kernels import compiling


@pytest.mark.slow
def test_a_kernel_is_compiled_again_when_a_helper_in_another_file_changes(tmp_path):
    package = tmp_path / "package"
    (package / "kernels").mkdir(parents=True)
    shutil.copy(compiling.__file__, package / "kernels")
    (package / "user.py").write_text(
        "from package.helper import answer\n"
        "from package.kernels.compiling import kernel\n"
        "@kernel\n"
        "def ask(): return answer()\n"
        "print(ask(), len(ask.stats.cache_hits))\n"
    )

    def answer_and_hits(number):
        (package / "helper.py").write_text(
            f"from package.kernels.compiling import inlined\n"
            f"@inlined\ndef answer(): return {number}\n"
        )
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        command = [sys.executable, "-m", "package.user"]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    assert [answer_and_hits(number) for number in (1, 1, 2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
