"""Word, PowerPoint, Excel and EPUB files, which anydoc reads into one model."""
