"""The settings for `--help`, straight from the commented files in `conf/`."""

import re
import textwrap

from snake_rl.config.folders import CONF, files


def describe() -> str:
    general = (CONF / "config.yaml").read_text("utf-8").partition("\n\n")[2]
    parts = [f"Settings, with their defaults:\n\n{textwrap.indent(general, '  ')}"]
    for group in ("algo", "env", "model", "tuned", "tuned/kind"):
        for name, path in sorted(files(group).items()):
            text = path.read_text("utf-8-sig", errors="replace")
            text = re.sub(r"(?m)^defaults: \[(\w+), _self_\]\n+", rf"# {group}=\1, with:\n", text)
            text = re.sub(r"(?m)^defaults: \[(\w+)\]", r"# as for \1", text)
            text = re.sub(r"(?m)^  - override /model\S* (\w+)\n", r"# with model=\1", text)
            body = re.sub(r"(?m)^(_target_|# @package|defaults:|  - ).*\n+", "", text)
            title = (
                f"{group}={name}, as {group}.NAME" if "tuned" not in group else f"Tuned for {name}"
            )
            listed = f"{title}:\n{textwrap.indent(body, '  ')}"
            parts.append(listed if body else f"{group}={name} has no settings.\n")
    return "\n".join([*parts, experiments()])


def experiments() -> str:
    """Each is described by the first comment in its file."""
    lines = ["Experiments, as experiment=NAME:"]
    for name, path in sorted(files("experiment").items()):
        about = re.search(r"(?m)^# (?!@)(.*)", path.read_text("utf-8-sig", errors="replace"))
        lines.append(f"  {name:<16}{about[1] if about else ''}")
    return "\n".join(lines)
