"""Importing this loads what the tables and the report will need."""

import scipy.special  # noqa: F401

from samepoint.report import pages

pages.warm_up()
