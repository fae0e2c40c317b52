# SPDX-License-Identifier: GPL-2.0
"""One QEMU guest: how it starts, and what the files that it leaves mean."""

import re
import shlex
import socket
import subprocess
from pathlib import Path

from .build import test_programs_of
from .ktap import Verdict, parse
from .machine import Machine
from .plan import CACHE, TREE, Run

CM_MODULES = {"rdma_cm": "cma", "rdma_ucm": "ucma"}
BUILD_ID_NOTE_SIZE = 36

KERNEL_WARNING = re.compile(
    r"BUG:|WARNING:|Oops|UBSAN:|cut here|general protection|Kernel panic|blocked for more than"
    r"|detected stall|unregister_netdevice: waiting|new suspected memory leaks")

KERNEL_OPTIONS = ("loglevel=5 log_buf_len=4M oops=panic panic=-1 acpi=off mitigations=off nokaslr "
                  "maxcpus=1 cryptomgr.notests")
X86_OPTIONS = "console=ttyS0 reboot=t tsc=reliable no_timer_check noreplace-smp"
READ_ONLY = "security_model=none,readonly=on,multidevs=remap"


def tsc_khz(run: Run) -> int:
    """A guest on a busy host cannot measure this. BogoMIPS are twice the host's rate in MHz."""
    if run["icount"] == "1":
        return 1_000_000
    bogomips = re.findall(r"bogomips\s*: (\S+)", Path("/proc/cpuinfo").read_text())[0]
    return round(float(bogomips) * 500)


class Guest(Machine):
    def __init__(self, run: Run, modules: str, logs: Path, node: int = 1) -> None:
        super().__init__(run, logs, node)
        self.modules = modules
        self.logs = logs
        self.kernel = CACHE / run["kernel"]
        (self.module_tree,) = (self.kernel / "lib/modules").iterdir()
        self.stock = self.module_tree / "kernel/drivers/infiniband/core"
        self.cm_dir = self.stock if modules == "stock" else self.out

    def copy_modules(self) -> None:
        """A copy, so that a rebuild does not change the files under a running guest."""
        root = self.run.build if self.modules in ("kcma", "none") else Path(self.modules)
        for name, directory in CM_MODULES.items():
            built = root / directory / f"{name}.ko"
            subprocess.run([f"{self.run.cross_compile}strip", "-g", "-o", self.out / built.name,
                            built if built.exists() else root / built.name], check=True)

    def shares(self) -> dict[str, Path]:
        """What a guest with a root of its own still needs of the host's, parents first."""
        paths = {TREE, CACHE, self.run.script.parent} if self.run.arm64 else set()
        return {f"share{number}": path for number, path in enumerate(sorted(paths))}

    def hardware(self) -> list[str]:
        run = self.run
        options = f"{KERNEL_OPTIONS} {run['append']} JOB={self.write_job()}"
        if run.arm64:
            return ["qemu-system-aarch64", "-machine", "virt", "-cpu", "cortex-a76",
                    "-append", f"console=ttyAMA0 {options}",
                    "-virtfs", f"local,path={self.kernel}/root,mount_tag=host,{READ_ONLY}"]
        return ["qemu-system-x86_64", "-cpu", run["cpu"],
                "-append", f"{X86_OPTIONS} tsc_early_khz={tsc_khz(run)} {options}",
                "-virtfs", f"local,path=/,mount_tag=host,{READ_ONLY}"]

    def write_job(self) -> Path:
        outs = ["/run/logs", "/run/logs/peer"]
        variables = self.run.variables | {
            "TREE": TREE, "BIN": self.run.bin, "KMOD": self.run.build / "kmod",
            "SCRIPT": self.run.script,
            "KERNEL": self.run["kernel"], "KERNEL_DIR": self.kernel,
            "RELEASE": self.module_tree.name, "SLOWDOWN": self.run.slowdown,
            "MODULES": self.modules if self.modules in ("stock", "none") else "kcma",
            "CM_DIR": self.cm_dir, "STOCK_DIR": self.stock, "DEVICE": self.run["device"],
            "CONDA": CACHE / self.run["conda"] / "prefix" if self.run["conda"] else "",
            "UNPACKED": CACHE / "unpacked",
            "STRICT": int(self.run.strict), "TEST_PROGRAMS": " ".join(test_programs_of(self.run)),
            "STEADY_CLOCK": int(self.run.steady_clock),
            "NODE": self.node, "OUT": outs[self.node - 1],
            "PEER_OUT": outs[2 - self.node] if self.run["peer"] else "",
        }
        if "AFTER" in variables:
            variables["AFTER"] = Path(str(variables["AFTER"])).resolve()
        lines = [f"export {name}={shlex.quote(str(value))}" for name, value in variables.items()]
        for tag, path in self.shares().items():
            lines.append(f"mkdir -p {shlex.quote(str(path))} && busybox mount -t 9p "
                         f'-o trans=virtio,ro,cache=loose,msize=512000 {tag} "$_"')
        (self.out / "job").write_text("\n".join(lines) + '\n. "$TREE/tests/rig/job.sh"\n')
        return Path(outs[self.node - 1], "job")

    def start(self, cable: socket.socket | None, interactive: bool) -> subprocess.Popen[bytes]:
        run = self.run
        self.out.mkdir(parents=True, exist_ok=True)
        if self.modules != "stock":
            self.copy_modules()
        command = [
            *self.hardware(), "-accel", "tcg" if run["parallel"] == "1" else "tcg,thread=single",
            "-nodefaults", "-no-reboot", "-display", "none",
            "-smp", f"{run['cpus']},sockets={run['cpus']}", "-m", run["memory"],
            "-kernel", f"{self.kernel}/vmlinux", "-initrd", f"{self.kernel}/initrd",
            "-serial", f"file:{self.out}/console",
            "-virtfs", f"local,path={self.logs},mount_tag=logs,security_model=none",
        ]
        for tag, path in self.shares().items():
            command += ["-virtfs", f"local,path={path},mount_tag={tag},{READ_ONLY}"]
        if run["icount"] == "1":
            command += ["-icount", "shift=0,sleep=off"]
        if cable:
            command += ["-netdev", f"socket,id=cable,fd={cable.fileno()}", "-device",
                        f"virtio-net-pci,netdev=cable,romfile=,mac=02:00:00:00:00:0{self.node}"]
        if interactive:
            command += ["-chardev", "stdio,id=terminal,signal=off", "-serial", "chardev:terminal"]
        with open(self.out / "qemu", "w") as errors:
            return subprocess.Popen(command, stdin=None if interactive else subprocess.DEVNULL,
                                    stderr=errors, pass_fds=[cable.fileno()] if cable else [])

    def hit_qemu_bug(self) -> bool:
        """QEMU's stale breakpoint, before any RDMA module was loaded. See init."""
        return "int3: " in self.read("console") and not (self.out / "started").exists()

    def ran_the_right(self, module: str) -> bool:
        """The guest recorded the loaded module's build id before the suite and after it."""
        record = self.out / f"{module}.build-id"
        notes = record.read_bytes() if record.exists() else b""
        expected = (self.cm_dir / f"{module}.ko").read_bytes()
        return bool(notes) and all(notes[at:at + BUILD_ID_NOTE_SIZE] in expected
                                   for at in range(0, len(notes), BUILD_ID_NOTE_SIZE))

    def verdict(self) -> Verdict:
        verdict = super().verdict()
        verdict.add(parse(self.read("sanitizers"))[0])
        log = (self.read("console") + self.read("dmesg")).splitlines()
        warnings = [line for line in log if KERNEL_WARNING.search(line)]
        if warnings:
            verdict.failures.append("kernel warning: " + "\n    ".join(warnings[:3]))
        if (self.read("status") and self.modules != "none"
                and not all(map(self.ran_the_right, CM_MODULES))):
            verdict.failures.append(f"the modules loaded were not those in {self.cm_dir}")
        return verdict
