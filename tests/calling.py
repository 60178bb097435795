"""Making the service's calls in tests."""

import pytest

from kwdsl.service import Refusal


def call(service, name, **request):
    return service.call(name, request)


def change(service, name, seat, **request):
    return call(service, name, seat=seat, revision=call(service, "status", seat=seat).revision, **request)


def refusal(function, *args, **request):
    with pytest.raises(Refusal) as caught:
        function(*args, **request)
    return caught.value.failure
