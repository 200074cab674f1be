use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::skeleton;

/// Also with CRLF and a byte order mark.
#[track_caller]
fn assert_skeleton(path: &str, text: &str, expected: &str) {
    for text in [
        text.to_owned(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
    ] {
        assert_eq!(skeleton(path, &text).as_deref(), Some(expected), "{text:?}");
    }
}

#[test]
fn a_python_module_becomes_a_stub() {
    let module = r#"# Licence
"""Le café."""
import os
__all__ = ["Cart"]
RATE: dict[str, float] = {}

@cache
async def total(
    items,  # priced
) -> int:
    """Adds up.

    Twice.
    """
    local = 1
    def nested(): pass

def _hidden(): pass

@dataclass(frozen=True)
class Cart(Base, metaclass=Meta):
    'Holds 商品.'
    size: int = 0
    class Empty(Exception): pass
    def __len__(self): return 0
    @property
    def _last(self):
        return self.items[-1]

class _Hidden:
    def shown(self): pass
"#;
    let stub = r#""""Le café."""

from typing import Any

__all__: Any = ...

RATE: dict[str, float] = ...

@cache
async def total(
    items,  # priced
) -> int:
    """Adds up.

    Twice.
    """
    ...

@dataclass(frozen=True)
class Cart(Base, metaclass=Meta):
    'Holds 商品.'

    class Empty(Exception):
        ...

    def __len__(self):
        ...

    @property
    def _last(self):
        ...
"#;
    assert_skeleton("shop.py", module, stub);
}

#[test]
fn python_names_are_found_wherever_the_module_binds_them() {
    for (module, stub) in [
        ("import a\nprint(a)\n_b = a.c = d[e] = 1\nf += 1\n", ""),
        ("a: int\na = 2\n", "a: int = ...\n"),
        (
            "a = (b, *_c) = 1\n",
            "from typing import Any\n\na: Any = ...\n\nb: Any = ...\n",
        ),
        ("type Pair[T] = tuple[T, T]\n", "type Pair[T] = ...\n"),
        (
            "try:\n  a: A = 1\nexcept E:\n  @d\n  def f(x,\n        y): pass\n",
            "a: A = ...\n\n@d\ndef f(x,\n      y):\n    ...\n",
        ),
        (
            "class A:\n\tif x:\n\t\tdef f(s):\n\t\t\t'''a\n\t\t\tb'''\n",
            "class A:\n\n    def f(s):\n        '''a\n        b'''\n        ...\n",
        ),
        (
            "def f():  # why\n  # how\n  f'{x}'\n",
            "def f():\n    ...\n",
        ),
    ] {
        assert_skeleton("a.py", module, stub);
    }
}

#[test]
fn other_languages_lose_only_their_bodies() {
    // Each source is its skeleton with the next body in place of each `...`.
    for (path, expected, bodies) in [
        (
            "a.go",
            "package a\n// Café.\nfunc (t T) M(x int) error { ... }\nfunc F() {}\nvar g = func() { ... }\n",
            &["\n\treturn nil\n", "F()"][..],
        ),
        (
            "A.java",
            "/** Doc. */\nabstract class A {\n int n = 1;\n static { ... }\n A() { ... }\n @B int f() { ... }\n abstract void g();\n}",
            &["init();", "super();", "return \"}é\".length();"],
        ),
        (
            "a.js",
            "/** Doc. */\nfunction* f(a) { ... }\nconst g = (a) => ...;\nclass C { m() { ... } }\n",
            &["function h() { h() }", "a + 1", "return 1"],
        ),
        (
            "a.js",
            "(function () {\n  function f() { ... }\n})();\n",
            &["f()"],
        ),
        (
            "a.ts",
            "interface I { m(): void }\nexport function f<T>(a: T): T { ... }\n",
            &["return a"],
        ),
        ("a.tsx", "const View = (p: P) => ...;\n", &["<b>hi</b>"]),
        (
            "a.rs",
            "/// Doc.\nimpl S {\n    pub fn f(&self) -> u8 { ... }\n}\ntrait T { fn g(); }\nconst C: F = |x| ...;\n",
            &["1", "x + 1"],
        ),
        (
            "a.rb",
            "# Doc.\nclass C\n  def f(a) # :nodoc:\n    ...\n  end\n  def self.g\n    ...\n  end\n  def h() = ...\n  def i; end\nend\n",
            &[
                "# how\n    a\n  rescue E\n    b",
                "<<~T\n      é\n    T",
                "1",
            ],
        ),
    ] {
        let text = bodies.iter().fold(expected.to_owned(), |text, body| {
            text.replacen("...", body, 1)
        });
        assert!(!text.contains("..."), "{path}");
        assert_skeleton(path, &text, expected);
    }
}

#[test]
fn there_is_none_without_a_grammar_or_for_a_huge_file() {
    assert_eq!(skeleton("a.c", "int f() { return 0; }"), None);
    assert_eq!(skeleton("Makefile", ""), None);
    assert_eq!(skeleton("a.py", &"a = 1\n".repeat(200_000)), None);
}

#[test]
fn deep_and_broken_code_is_read_as_far_as_it_goes() {
    let deep = format!("{}1{}", "[".repeat(20_000), "]".repeat(20_000));
    assert_skeleton(
        "a.js",
        &format!("x = {deep};\nfunction f() {{ g() }}\nclass {{{{"),
        &format!("x = {deep};\nfunction f() {{ ... }}\nclass {{{{"),
    );
    assert_skeleton(
        "a.py",
        &format!("x: X = {deep}\ndef f(): pass\ndef (:\n    local = 1\n"),
        "x: X = ...\n\ndef f():\n    ...\n",
    );
    assert_skeleton("a.py", &format!("{}1\n", "_a = ".repeat(20_000)), "");
}

const SCRAPS: &str = "(def f|class C|fn f|func f|function f|void f|end|x = |=>|@d|\\(\\)|[(){}:'\"#é]|\n|\n  | ){0,40}";

proptest! {
    #![proptest_config(Config { failure_persistence: None, rng_seed: RngSeed::Fixed(1), ..Config::default() })]

    #[test]
    fn any_text_has_a_skeleton_whatever_its_line_ends(
        path in select(&["a.py", "a.go", "A.java", "a.js", "a.ts", "a.rb", "a.rs"]), text in SCRAPS,
    ) {
        let with_lf = skeleton(path, &text);
        prop_assert!(with_lf.is_some());
        prop_assert_eq!(skeleton(path, &text.replace('\n', "\r\n")), with_lf);
    }
}
