"""The pages that `tapwalk ui` opens. Their templates, styles and scripts are in ../web."""
