from kibitz.gateway.http.web.origins import SameOriginRoute as OwnerRoute

__all__ = ["OwnerRoute"]
