"""Answers from the files that were uploaded in the conversation."""

from typing import Annotated

from pydantic import Field

from kibitz.shared.plugins import Context, ToolError, tool

_NEWEST_SEARCHED = 10


@tool
def ask_file(
    question: Annotated[str, "What to find, as a whole question.", Field(min_length=1, max_length=2000)],
    context: Context,
    file: Annotated[str, "One file's name. Leave it out to search them all."] = "",
) -> str:
    """Find the passages of the person's uploaded documents that answer a question."""
    documents = [
        upload for upload in context.uploads if not upload.media_type.startswith(("image/", "audio/", "video/"))
    ]
    if not documents:
        raise ToolError("No document has been uploaded in this conversation.")
    chosen = [upload for upload in documents if file.casefold() in upload.name.casefold()]
    if not chosen:
        raise ToolError(f"There is no file “{file}”. The files are: {', '.join(each.name for each in documents)}.")
    excerpts = context.consult(question, chosen[-_NEWEST_SEARCHED:])
    return "\n\n".join(f"{each.title}:\n{each.text}" for each in excerpts) or "Nothing in the files bears on that."
