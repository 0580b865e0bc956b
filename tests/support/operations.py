"""Operations by name, run through the dispatcher with no entrance in between."""

from inkwell.domain.principal import COMMAND_LINE
from inkwell.operations import demo, tools
from inkwell.operations.declaration import declared_in
from inkwell.operations.dispatcher import Dispatcher
from inkwell.web.admin.api import OPERATIONS


class Admin:
    """`admin.create_key(team, "name")`: the values fill the request's fields in order."""

    def __init__(self, instance, who=COMMAND_LINE):
        self.instance, self.who = instance, who

    def __getattr__(self, name):
        def run(*values, **named):
            fields = dict(zip(OPERATIONS[name].request.model_fields, values, strict=False))
            return Dispatcher(self.instance).run(OPERATIONS[name], self.who, fields | named)

        return run


class Tools:
    """`tools.search({"query": "x"})`, with this access."""

    def __init__(self, host, access):
        self.host, self.access = host, access

    def __getattr__(self, name):
        operation = declared_in(tools, demo)[name]
        return lambda arguments: Dispatcher(self.host).run(operation, self.access, arguments)
