title: Why Programs Grow
author: The gplib developers
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [.venv, .cache, _build, build, .pytest_cache, .hypothesis, "**.ipynb_checkpoints"]

execute:
  execute_notebooks: "off" # chapters/_ext/live.py runs them all, side by side, in every build
  stderr_output: remove

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

bibtex_bibfiles: [chapters/references.bib]

html:
  extra_footer: Text and figures are under CC BY 4.0, and code is under the MIT licence.

sphinx:
  extra_extensions: [sphinx.ext.autodoc, sphinx.ext.napoleon, sphinx-mathjax-offline]
  local_extensions:
    api_links: chapters/_ext
    book: chapters/_ext
  config:
    autodoc_typehints: none
    bibtex_reference_style: author_year
    default_role: py:obj # so that `Tree` in a docstring is a link
    html_css_files: [book.css]
    html_static_path: [chapters/_static]
    myst_heading_anchors: 2
    napoleon_attr_annotations: false
    napoleon_use_ivar: true
    napoleon_use_param: false # or parameters that share a description would each repeat it
    nb_code_prompt_hide: Hide the code
    nb_code_prompt_show: Show the code
    nb_mime_priority_overrides: [[html, text/markdown, 0]] # a figure or table goes through its directive
    nb_render_markdown_format: myst
