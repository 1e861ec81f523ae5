"""Lists the Triton kernels of a file, or compiles variants of them to LLVM IR.

It reads a request as JSON from stdin, and writes the reply to stdout. It needs no GPU.
"""

import ast
import inspect
import json
import os
import re
import sys
import tempfile
import types
from typing import Any, Iterator

NO_TRITON, BAD_FILE = 4, 5

if os.path.isdir(os.path.join(sys.prefix, "conda-meta")):  # where that build looks for ptxas
    os.environ["CONDA_PREFIX"] = sys.prefix
    os.environ["PATH"] = os.path.join(sys.prefix, "bin") + os.pathsep + os.environ.get("PATH", "")

for setting in "TRITON_INTERPRET", "TRITON_DISABLE_LINE_INFO":  # findings need IR, with lines
    os.environ.pop(setting, None)

try:
    import triton
    import triton.language as tl
    from triton.backends.compiler import GPUTarget
    from triton.compiler import ASTSource
    from triton.runtime.jit import JITFunction
except ImportError as missing:
    print(missing, file=sys.stderr)
    sys.exit(NO_TRITON)

Json = dict[str, Any]


class NoDriver:
    """Answers what a file asks about the GPU while it chooses its configurations."""

    def __init__(self, target: GPUTarget) -> None:
        self.target = target

    def get_current_target(self) -> GPUTarget:
        return self.target


def new_module(path: str) -> types.ModuleType:
    """Returns an empty module for the file, in its package if it has one."""
    folder, parts = os.path.dirname(os.path.abspath(path)), []
    sys.path.insert(0, folder)
    while os.path.exists(os.path.join(folder, "__init__.py")):
        folder, name = os.path.split(folder)
        parts.insert(0, name)
        sys.path[0] = folder
    module = types.ModuleType("irsift_kernels")
    module.__dict__.update(__file__=path, __package__=".".join(parts), triton=triton, tl=tl)
    sys.modules[module.__name__] = module
    return module


def load(path: str) -> tuple[Json, list[str]]:
    """Runs the file's definitions one by one, and returns its names and what has failed.

    Calls are left out, since many files run a benchmark. Host code may well fail without a GPU or PyTorch.
    """
    try:
        with open(path, "rb") as file:
            tree = ast.parse(file.read(), path)
    except (SyntaxError, ValueError, OSError) as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr)
        sys.exit(BAD_FILE)
    names, failures = new_module(path).__dict__, []

    def run(statement: ast.stmt) -> None:
        try:
            exec(compile(ast.Module([statement], []), os.path.abspath(path), "exec"), names)
        except (Exception, SystemExit) as error:
            failures.append(f"line {statement.lineno}: {type(error).__name__}: {error}")
            if isinstance(statement, ast.FunctionDef) and len(statement.decorator_list) > 1:
                del statement.decorator_list[0]  # such as a triton.autotune that asks about the GPU
                run(statement)

    for statement in tree.body:
        if not isinstance(statement, (ast.Expr, ast.For, ast.While, ast.With)):
            run(statement)
    return names, failures


def unwrap(value: Any) -> tuple[Any, list[Any]]:
    """Returns the function under any triton.autotune or triton.heuristics, and the configurations."""
    configs: list[Any] = []
    while isinstance(value, triton.runtime.KernelInterface) and not isinstance(value, JITFunction):
        configs = configs or getattr(value, "configs", [])
        value = value.fn
    return value, configs


def callee_of(call: ast.Call) -> str:
    return getattr(call.func, "attr", getattr(call.func, "id", ""))


def base_of(address: ast.expr) -> str:
    """Returns the name that an address starts with."""
    while isinstance(address, (ast.BinOp, ast.Subscript)):
        address = address.left if isinstance(address, ast.BinOp) else address.value
    return getattr(address, "id", "")


def pointers_of(function: JITFunction, depth: int = 0) -> set[str]:
    """Returns the names from which the function's loads and stores take their addresses."""
    nodes = list(ast.walk(function.parse()))
    pointers = {name for name in function.arg_names if name.lower().endswith("ptr")}
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        callee = function.__globals__.get(callee_of(call))
        keywords = {keyword.arg: keyword.value for keyword in call.keywords}
        if isinstance(callee, JITFunction) and isinstance(call.func, ast.Name) and depth < 4:
            inner = pointers_of(callee, depth + 1)
            passed = dict(zip(callee.arg_names, call.args)) | keywords
            pointers |= {base_of(value) for name, value in passed.items() if name in inner}
        elif re.fullmatch(r"load|store|atomic_\w+|make_block_ptr|make_tensor_descriptor", callee_of(call)):
            pointers |= {base_of(value) for value in call.args[:1] or [keywords.get("base", keywords.get("pointer"))]}
    assignments = [node for node in nodes if isinstance(node, ast.Assign)]
    for _ in assignments:
        pointers |= {base_of(each.value) for each in assignments if base_of(each.targets[0]) in pointers - {""}}
    return pointers


INDICES = re.compile(r"idx|ind(ex|ices|ptr)|ids?(_|$)|offs|lens?(_|$)|table|slot|mapping|pos|loc|count|^cu_|label", re.I)
FLOATS = re.compile(r"eps|scale|alpha|beta|prob|cap$|^p$|^lr$|rate|weight$|thresh|temperature|smoothing|limit", re.I)
FLAGS = re.compile(r"^(has|is|use|even|do|return|store|apply|with)_|causal", re.I)


def has_default(param: Any) -> bool:
    return param.default is not inspect.Parameter.empty


def guess_constant(param: Any, source: str) -> str:
    if has_default(param):
        return literal(param.default)
    if FLAGS.search(param.name) or re.search(rf"\bif (not )?{param.name}( and | or |:)", source):
        return "False"
    return "tl.float32" if "dtype" in param.name.lower() else "1" if "stage" in param.name.lower() else "32"


def guess_type(param: Any, pointers: set[str], source: str) -> str:
    if param.name in pointers:
        return "int32" if INDICES.search(param.name) else "float16" if "tl.dot" in source else "float32"
    if "stride" not in param.name and FLOATS.search(param.name) or "float" in str(param.annotation):
        return "float32"
    return "int64" if "64" in str(param.annotation) else "int32"


def literal(value: Any) -> str:
    value = getattr(value, "value", value)
    return f"tl.dtype({value.name!r})" if isinstance(value, tl.dtype) else repr(value)


def describe(name: str, function: JITFunction, configs: list[Any]) -> Json:
    pointers = pointers_of(function)
    params = [
        {"name": p.name, "constant": guess_constant(p, function.src), "has_default": has_default(p)}
        if p.is_constexpr
        else {
            "name": p.name,
            "type": guess_type(p, pointers, function.src),
            "is_pointer": p.name in pointers,
            "is_generic": p.do_not_specialize or p.do_not_specialize_on_alignment,
        }
        for p in function.params
    ]
    choices = [
        [{"name": key, "constant": literal(value)} for key, value in config.all_kwargs().items()] for config in configs
    ]
    return {"name": name, "line": function.fn.__code__.co_firstlineno, "params": params, "configs": choices}


def kernels_of(path: str, names: Json) -> Iterator[Json]:
    """Leaves out the functions that return a value, and those that another one calls."""
    own = {}
    for name, value in names.items():
        function, configs = unwrap(value)
        if isinstance(function, JITFunction) and function.fn.__code__.co_filename == os.path.abspath(path):
            own[name] = function, configs
    nodes = {name: list(ast.walk(function.parse())) for name, (function, _) in own.items()}
    used = {node.id for each in nodes.values() for node in each if isinstance(node, ast.Name)}
    for name, (function, configs) in own.items():
        if name not in used and not any(isinstance(node, ast.Return) and node.value for node in nodes[name]):
            yield describe(name, function, configs)


def value_of(text: str) -> Any:
    """Reads a constant as a manifest has it, in which a string needs no quotes."""
    if re.fullmatch(r"tl\.\w+(\('\w+'\))?", text):
        return eval(text, {"tl": tl})
    try:
        return ast.literal_eval({"true": "True", "false": "False", "null": "None"}.get(text, text))
    except (ValueError, SyntaxError):
        return text


def compile_variant(path: str, names: Json, variant: Json, target: GPUTarget) -> str:
    function, _ = unwrap(names[variant["function"]])
    signature, constants, attributes = {}, {}, {}
    if [param["name"] for param in variant["params"]] != function.arg_names:
        raise ValueError("its parameters have changed")
    for position, param in enumerate(variant["params"]):
        signature[param["name"]] = param.get("signature", "constexpr")
        if "signature" not in param:
            constants[param["name"]] = value_of(param["constant"])
        elif param.get("class") == "one":
            signature[param["name"]], constants[param["name"]] = "constexpr", 1
        elif param.get("class") == "multiple":
            attributes[(position,)] = [["tt.divisibility", 16]]
    options = {option["name"]: value_of(option["constant"]) for option in variant["options"]}
    compiled = triton.compile(ASTSource(function, signature, constants, attributes), target=target, options=options)
    metadata = compiled.metadata
    if metadata.global_scratch_size or metadata.num_ctas > 1 or metadata.num_warps != options["num_warps"]:
        raise ValueError("it needs scratch memory, a cluster or specialised warps from Triton's launcher")

    def with_folder(match: re.Match[str]) -> str:
        name = re.sub(rb"\\([0-9A-F]{2})", lambda m: bytes.fromhex(m[1].decode()), f"{match[2]}/{match[1]}".encode())
        name = os.fsencode(path) if os.fsdecode(name) == os.path.abspath(path) else name
        return '!DIFile(filename: "' + "".join(f"\\{byte:02X}" for byte in name) + '", directory: "")'

    text = re.sub(r'!DIFile\(filename: "([^"]*)", directory: "([^"]*)"\)', with_folder, compiled.asm["llir"])
    shared = f"internal addrspace(3) global [{metadata.shared} x i8] undef"
    return re.sub(r"external (\w+ )?addrspace\(3\) global \[0 x i8\]", shared, text)


def reason_of(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    return (getattr(error, "error_message", None) or str(error) or type(error).__name__).strip().splitlines()[-1]


def main() -> None:
    request = json.load(sys.stdin)
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # for whatever the file prints
    target = GPUTarget("cuda", request["capability"], 32)
    triton.runtime.driver.set_active(NoDriver(target))
    names, failures = load(request["path"])
    reply: Json = {"failures": failures, "library": os.path.dirname(triton.__file__), "compiled": []}
    reply["functions"] = list(kernels_of(request["path"], names))
    for variant in request["variants"] or []:
        try:
            reply["compiled"].append({"ir": compile_variant(request["path"], names, variant, target)})
        except Exception as error:
            reply["compiled"].append({"error": reason_of(error)})
    with replies:
        json.dump(reply, replies)


# Triton's own cache ignores a file's name, so it could give the IR of a copy that is elsewhere.
with tempfile.TemporaryDirectory() as os.environ["TRITON_CACHE_DIR"]:
    main()
