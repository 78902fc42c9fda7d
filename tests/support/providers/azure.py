"""Azure OpenAI: OpenAI's rules, under a deployment's name and behind a content filter, whose shapes are unconfirmed."""

from tests.support.providers.exchange import RefusalError
from tests.support.providers.openai import OpenAI

_SAFE = {kind: {"filtered": False, "severity": "safe"} for kind in ("hate", "self_harm", "sexual", "violence")}


class Azure(OpenAI):
    path = "/openai/v1"
    filtered_words = ()

    def __init__(self, generation, **differences):
        super().__init__(generation, **{"model": "front-desk"} | differences)

    def listing(self):
        return super().listing() | {"id": "gpt-4o"}

    def unknown_model(self, name):
        message = "The API deployment for this resource does not exist."
        return RefusalError(404, {"error": {"code": "DeploymentNotFound", "message": message}})

    def check(self, request):
        super().check(request)
        if any(word in request.texts("user")[-1] for word in self.filtered_words):
            message = (
                "The response was filtered due to the prompt triggering Azure OpenAI's content management policy. "
                "Please modify your prompt and retry."
            )
            results = _SAFE | {"violence": {"filtered": True, "severity": "medium"}}
            cause = {"code": "ResponsibleAIPolicyViolation", "content_filter_result": results}
            fields = {"type": None, "param": "prompt", "code": "content_filter", "status": 400, "innererror": cause}
            raise RefusalError(400, {"error": {"message": message, **fields}})

    def chunks(self, request):
        blank = {"id": "", "object": "", "created": 0, "model": ""}
        first = blank | {"choices": [], "prompt_filter_results": [{"prompt_index": 0, "content_filter_results": _SAFE}]}
        # The asynchronous filter's verdict is a choice with no delta.
        verdict = blank | {"choices": [{"index": 0, "finish_reason": None, "content_filter_results": _SAFE}]}
        return [first, *super().chunks(request), verdict]
