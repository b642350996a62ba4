"""Settings of the manual's site, which `sphinx-build -W docs site` builds."""

import testsize

project = "testsize"
release = testsize.__version__

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx.ext.napoleon"]
templates_path = ["_templates"]

# Links to headings are written as a git host reads them.
myst_heading_anchors = 3

# The docstrings say what an argument takes, and explain arguments and fields in groups.
default_role = "py:obj"
add_module_names = False
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autodoc_typehints = "none"
napoleon_attr_annotations = False
napoleon_custom_sections = [("Attributes", "params_style")]
napoleon_use_param = False
napoleon_use_rtype = False

# Some file systems would take the page of `Plan` for that of `plan`.
autosummary_filename_map = {f"testsize.{name}": f"class.{name}" for name in testsize.__all__ if name[0].isupper()}

smartquotes_action = "D"  # dashes alone, since quotation marks here are mostly code
html_theme = "furo"
html_static_path = ["_static"]
html_css_files = ["wrapping.css"]
html_show_copyright = False
html_show_sourcelink = False
