"""Skip a test whose extra or program is missing. In CI, where all are installed, fail instead."""

import importlib
import os
import shutil

import pytest


def missing(what):
    if os.environ.get("SUPAFONE_TEST_ALL"):
        pytest.fail(f"{what}, and SUPAFONE_TEST_ALL forbids skipping", pytrace=False)
    pytest.skip(what, allow_module_level=True)


def needs(module):
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError:
        return missing(f"{module} is not installed")


def needs_program(name, path=None):
    return shutil.which(name, path=path) or missing(f"{name} is not installed")
