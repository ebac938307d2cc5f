site_name: Claret
site_description: OpenCL for Python
theme: readthedocs
validation:
  anchors: warn
  omitted_files: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            show_root_heading: true
            show_source: false
            show_bases: false
            inherited_members: true
            merge_init_into_class: true
            heading_level: 3
            filters: ["!^_"]
nav:
  - index.md
  - tutorial.md
  - NumPy programs:
      - arrays.md
      - numerics.md
      - recording.md
      - differences.md
      - names.md
  - kernels.md
  - OpenCL:
      - devices.md
      - programs.md
      - launches.md
      - memory.md
      - images.md
      - queues.md
      - many-devices.md
      - notebooks.md
      - interop.md
      - loader.md
      - c-api.md
  - troubleshooting.md
  - contract.md
  - performance.md
  - limits.md
  - upgrading.md
  - pyopencl.md
  - java.md
  - reference.md
  - architecture.md
