"""Modules in JavaScript and TypeScript: relative paths, aliases, and a workspace's packages."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from diffchunk.code.codebase import Codebase, Definition
from diffchunk.code.facts import Import
from diffchunk.code.language import Language, language_of
from diffchunk.code.languages.script.leniency import takes_old_calls
from diffchunk.code.languages.script.projects import Projects, split_package
from diffchunk.code.meanings import Found, Importer, Meaning, Missing, Module, Opaque, Scope
from diffchunk.code.resolve import Names, folders_above, passed_on

_ENDINGS = (".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".json", ".vue", ".svelte")
_BUILT_ENDING = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_INDEX_SIGNATURE = re.compile(rb"\[\w+ *(: *string\]| in )")
_PLATFORMS = (".ios", ".android", ".native", ".web")  # A bundler may choose among these with no word in tsconfig.json.
_NODE_MODULES = frozenset(
    """
    assert async_hooks buffer child_process cluster crypto dns events fs http http2 https module net os path perf_hooks
    process querystring readline stream string_decoder timers tls tty url util v8 vm worker_threads zlib
    """.split()  # noqa: SIM905
)

# Code can stop importing one of these and get the runtime's or the test runner's own.
_GLOBALS = frozenset(
    """
    AbortController AbortSignal AggregateError Animation Array ArrayBuffer ArrayBufferLike ArrayBufferView ArrayLike
    AsyncDisposable AsyncGenerator AsyncIterable AsyncIterableIterator AsyncIterator Atomics Attr Audio Awaited BigInt
    BigInt64Array BigUint64Array Blob BodyInit Boolean BroadcastChannel Buffer ByteLengthQueuingStrategy Cache
    Capitalize Clipboard Comment CompressionStream ConstructorParameters CountQueuingStrategy Credential Crypto
    CryptoKey CustomEvent DOMException DOMParser DOMRect DataView Date DecompressionStream Disposable Document Element
    Error EvalError Event EventSource EventTarget Exclude Extract File FileReader FinalizationRegistry Float32Array
    Float64Array FormData Function Generator HTMLElement Headers HeadersInit History Image Infinity InstanceType
    Int16Array Int32Array Int8Array IntersectionObserver Intl Iterable IterableIterator Iterator IteratorResult JSON
    JSX Location Lock Lowercase Map Math MessageChannel MessageEvent MessagePort MutationObserver NaN NoInfer Node
    NonNullable Notification Number Object Omit Option Parameters Partial Performance PerformanceEntry PerformanceMark
    PerformanceMeasure PerformanceObserver PerformanceObserverEntryList PerformanceResourceTiming Permissions Pick
    Plugin Position Promise PromiseLike PropertyKey Proxy Range RangeError React ReadableByteStreamController
    ReadableStream ReadableStreamBYOBReader ReadableStreamBYOBRequest ReadableStreamDefaultController
    ReadableStreamDefaultReader Readonly ReadonlyArray ReadonlyMap ReadonlySet Record ReferenceError Reflect RegExp
    Report Request RequestInfo RequestInit Required ResizeObserver Response ResponseInit ReturnType SVGElement Screen
    Selection Set SharedArrayBuffer Storage String SubtleCrypto Symbol SyntaxError Text TextDecoder TextDecoderStream
    TextEncoder TextEncoderStream ThisType Touch TransformStream TransformStreamDefaultController TypeError URIError
    URL URLSearchParams Uint16Array Uint32Array Uint8Array Uint8ClampedArray Uncapitalize Uppercase WeakMap WeakRef
    WeakSet WebAssembly WebSocket Window Worker WritableStream WritableStreamDefaultController
    WritableStreamDefaultWriter XMLHttpRequest __dirname __filename afterAll afterEach alert atob beforeAll beforeEach
    btoa cancelAnimationFrame clearImmediate clearInterval clearTimeout close confirm console crypto decodeURI
    decodeURIComponent describe document encodeURI encodeURIComponent escape event expect exports fetch focus global
    globalThis history isFinite isNaN it jest localStorage location module name navigator open origin parent
    parseFloat parseInt performance print process prompt queueMicrotask requestAnimationFrame require screen self
    sessionStorage setImmediate setInterval setTimeout status stop structuredClone test top unescape vi window
    """.split()  # noqa: SIM905
)


class ScriptNames(Names):
    GIVE_ELEMENTS = frozenset({"at", "concat", "filter", "find", "findLast", "map", "pop", "shift", "slice", "sort"})
    OFFERED = r"_*(e|ev|evt|event|err|error|i|idx|index|req|res|next|props|ref|\{.*)"
    BASE_CALLS = ("super",)

    def __init__(self, codebase: Codebase, language: Language) -> None:
        super().__init__(codebase, language)
        self.projects = Projects(codebase)

    def module(self, importer: str, name: str) -> Meaning:
        target, folder, projects = name.partition("?")[0], folders_above(importer)[0], self.projects
        if target.startswith("."):
            return self.first_at(self._relative(folder, target), folder) or Missing(Importer(importer), name)
        aliased = list(projects.aliased(folder, target))
        aliased += [(stem, True) for stem in projects.private_imports(importer, target) if target.startswith("#")]
        if found := self.first_at((stem for stem, _ in aliased), folder):
            return found
        package, subpath = split_package(target)
        if linked := projects.linked_packages(importer, package):
            found = self.first_at(projects.entries(linked[0], subpath), folder) if len(linked) == 1 else None
            return found or Missing(Importer(importer), name, may_be_installed=True, is_unplaced=True)
        if ":" in package or package in _NODE_MODULES or projects.wanted_version(importer, package):
            return Missing(Importer(importer), name, may_be_installed=True, is_required=True)
        has_rule = any(is_exact for _, is_exact in aliased)
        return Missing(Importer(importer), name, may_be_installed=not has_rule, is_unplaced=not has_rule)

    def module_word(self, path: str) -> str:
        return super().module_word(re.sub(r"(/src)?/index\.[\w.]+$", "", path))

    def entries_above(self, path: str) -> list[Module]:
        entries = (self.first_at([folder + "index"], folder) for folder in folders_above(path))
        return [entry for entry in entries if isinstance(entry, Module) and entry.path != path]

    def own_names(self, path: str) -> Iterable[str]:
        outline = self.codebase.outline(path)
        return (
            [*(outline.exports or ()), *(each.alias for each in outline.imports if each.passed_on)] if outline else []
        )

    def star_imports(self, path: str) -> list[Import]:
        outline = self.codebase.outline(path)
        return [found for found in outline.imports if found.name == "*"] if outline else []

    def in_scope(self, path: str, name: str) -> Meaning:
        if not (outline := self.codebase.outline(path)):
            return Opaque.UNKNOWN
        if defined := self.defined(path, name):
            return defined
        for found in outline.imports:
            if found.alias == name and not (found.local or found.passed_on):
                meaning = self.imported(path, found)
                if isinstance(meaning, Missing) and meaning.may_be_installed:
                    return Opaque.UNKNOWN if meaning.is_unplaced else Opaque.OUTSIDE
                return passed_on(meaning) if found.guarded else meaning
        if name in _GLOBALS:
            return Opaque.OUTSIDE
        if self._is_ambient(name):
            return Opaque.UNKNOWN
        is_script = not (outline.imports or outline.exports)  # It shares its names with the page's other scripts.
        return Missing(Scope(path), name, is_open=outline.is_open or is_script)

    def in_module(self, module: Module, name: str) -> Meaning:
        if not (outline := self.codebase.outline(module.path)):
            return Opaque.UNKNOWN
        if name in (exports := outline.exports or {}):
            return passed_on(self.step(Scope(module.path), exports[name]))
        if named := [found for found in outline.imports if found.passed_on and found.alias == name]:
            return passed_on(self.imported(module.path, named[0]))
        exports_all = module.path.endswith(".d.ts") and b"export {" not in self.codebase.source(module.path)
        if exports_all and (defined := self.defined(module.path, name)):
            return defined
        if name == "default":  # A file with no `export` of its own is given whole under that name.
            is_common_js = b"export " not in self.codebase.source(module.path) or outline.is_open
            return Opaque.UNKNOWN if is_common_js else Missing(module, name)
        stars = self.stars(module.path)
        if name in stars.modules and stars.modules[name] != module:
            return passed_on(self.step(stars.modules[name], name))
        return Missing(module, name, is_open=outline.is_open or stars.is_open)

    def answers_to_any_name(self, owner: Definition) -> bool:
        if owner.symbol.kind != "interface":
            return b"Object.assign(this," in self.source_of(owner)
        return bool(_INDEX_SIGNATURE.search(self.source_of(owner))) or self._is_augmented(owner)

    def inherits_from(self, owner: Definition, base: Found) -> bool:
        return owner.symbol.kind != "class" or any(each.symbol.kind != "interface" for each in base.definitions)

    def tolerates(self, caller: Language, earlier: Names, old: Definition, new: Definition) -> bool:
        if caller.checks_arguments and new.language.checks_arguments:
            return False
        return takes_old_calls(old.symbol.signature, earlier.source_of(old), new.symbol.signature, self.source_of(new))

    def only_describes(self, definition: Definition) -> bool:
        return definition.symbol.kind == "module"

    def builds(self, path: str, found: Found) -> list[Found]:
        """A class may have a static method and an ordinary one of the same name."""
        meant = tuple(
            each for each in found.definitions if ("static" in each.symbol.modifiers) != found.through_instance
        )
        return [Found(meant, found.through_instance) if meant else found]

    def first_at(self, stems: Iterable[str], folder: str) -> Meaning | None:
        """An import may leave out the ending, or give that of the compiled file. `folder` is the importer's."""
        files, suffixes = self.codebase.files, self.projects.options_for(folder).suffixes
        for stem in map(posixpath.normpath, stems):
            starts = (stem, _BUILT_ENDING.sub("", stem), "index" if stem == "." else stem + "/index")
            if any(
                start + suffix + end in files
                for suffix in filter(None, suffixes)
                for start in starts
                for end in _ENDINGS
            ):
                return Opaque.UNKNOWN  # Each platform has a file of its own.
            for path in (stem, *(start + ending for start in starts for ending in _ENDINGS)):
                if path in files:
                    return Module(path) if language_of(path) else Opaque.UNKNOWN
            is_for_platforms = any(
                start + each + end in files for each in _PLATFORMS for start in starts for end in _ENDINGS
            )
            if is_for_platforms or stem + "/package.json" in files:
                return Opaque.UNKNOWN
        return None

    def _is_augmented(self, owner: Definition) -> bool:
        """Whether a `declare module` elsewhere adds to an interface of this name."""
        name = owner.symbol.short_name
        paths = (path for path in self.codebase.files_with(self.group, [name])[name] if path != owner.path)
        sources = (self.codebase.source(path) for path in paths if self.codebase.has_word(path, "declare"))
        return any(b"declare module " in source and b"interface %s" % name.encode() in source for source in sources)

    def _is_ambient(self, name: str) -> bool:
        """Whether a file declares the name for all others."""
        for path in self.codebase.files_with(self.group, [name])[name]:
            has_global_block = self.codebase.has_word(path, "declare") and self.codebase.has_word(path, "global")
            outline = self.codebase.outline(path) if has_global_block or path.endswith(".d.ts") else None
            is_for_all = outline and (has_global_block or not (outline.imports or outline.exports))
            if outline and is_for_all and name in outline.by_name and name not in (outline.exports or ()):
                return True
        return False

    def _relative(self, folder: str, target: str) -> Iterator[str]:
        """The folders in `rootDirs` count as one."""
        yield (stem := posixpath.normpath(folder + target))
        roots = self.projects.options_for(folder).root_dirs
        for root in (root for root in roots if root == "." or stem.startswith(root + "/")):
            yield from (f"{other}/{stem.removeprefix(root + '/')}" for other in roots)
