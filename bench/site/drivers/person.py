"""A stand-in for a person fills in a form, in a Chromium that no driver is attached to.

    dbus-run-session /usr/bin/python3 person.py WAY URL

Input comes from the X server, or by the accessibility bus as Orca's does. Each way is as much like
a script as that person could be: it jumps to exact centres, and is quicker than any hand.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import pyatspi

CHROMIUM = str(Path(__file__).resolve().parents[1] / "readers/chromium-local")
TEXT = "Laying Hazel"


def run(*command: object) -> None:
    subprocess.run([str(word) for word in command], check=True)


def find(role: int) -> Any:
    """The form's control with this role, once the page has one."""
    for _ in range(120):
        desktop = pyatspi.Registry.getDesktop(0)
        page = pyatspi.findDescendant(desktop, lambda node: node.getRoleName() == "document web")
        found = page and pyatspi.findDescendant(page, lambda node: node.getRole() == role)
        if found:
            return found
        time.sleep(0.5)
    raise SystemExit("the form did not appear on the accessibility bus")


def centre(control: Any) -> tuple[int, int]:
    box = control.queryComponent().getExtents(pyatspi.DESKTOP_COORDS)
    return box.x + box.width // 2, box.y + box.height // 2


def click(control: Any) -> None:
    run("xdotool", "mousemove", *centre(control), "click", 1)


def mouse(field: Any, button: Any) -> None:
    click(field)
    run("xdotool", "type", "--delay", 8, TEXT)
    click(button)


def keyboard(field: Any, button: Any) -> None:
    field.queryComponent().grabFocus()
    time.sleep(0.5)
    run("xdotool", "type", TEXT)
    run("xdotool", "key", "Tab", "space")


def orca_actions(field: Any, button: Any) -> None:
    field.queryAction().doAction(0)
    time.sleep(0.5)
    run("xdotool", "type", TEXT)
    button.queryAction().doAction(0)


def orca_mouse(field: Any, button: Any) -> None:
    """Orca routes the pointer to an object's centre, and clicks there."""
    for control in (field, button):
        pyatspi.Registry.generateMouseEvent(*centre(control), "abs")
        pyatspi.Registry.generateMouseEvent(*centre(control), "b1c")
        time.sleep(0.5)


def on_screen_keyboard(field: Any, button: Any) -> None:
    click(field)
    run("xvkbd", "-no-jump-pointer", "-delay", 1, "-text", TEXT)
    click(button)


def dictation(field: Any, button: Any) -> None:
    """As nerd-dictation does: a burst of keys, some of which the keyboard lacks."""
    field.queryAction().doAction(0)
    time.sleep(0.5)
    run("xdotool", "type", "--delay", 1, "Laying Hazel, à la Midland, 生垣")
    button.queryAction().doAction(0)


def input_method(field: Any, button: Any) -> None:
    """GTK's own, with a dead key and a code point."""
    click(field)
    run("xdotool", "key", "dead_acute", "e", "ctrl+shift+u", *"751f", "space")
    click(button)


def main(way: str, url: str) -> None:
    os.environ["ACCESSIBILITY_ENABLED"] = "1"
    pyatspi.Registry.getDesktop(0)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        flags = ["--force-renderer-accessibility", f"--user-data-dir={profile}", "--test-type"]
        browser = subprocess.Popen([CHROMIUM, *flags, url], stderr=subprocess.DEVNULL)
        try:
            find(pyatspi.ROLE_ENTRY)
            time.sleep(2)
            globals()[way](find(pyatspi.ROLE_ENTRY), find(pyatspi.ROLE_PUSH_BUTTON))
            time.sleep(2)
        finally:
            browser.terminate()
            browser.wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
