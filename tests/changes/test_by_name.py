"""References that are matched by name. A line ends in `=> Name` for each definition that it refers to."""

import re
from collections import defaultdict

import pytest
from support.texts import Texts, compared

from diffchunk.changes.broken_uses import broken_uses
from diffchunk.code.codebase import Codebase, Definition
from diffchunk.code.facts import FUNCTIONS
from diffchunk.code.index import Index
from diffchunk.code.meanings import Found

RUST = {
    "shop/src/lib.rs": "pub mod cart;\npub mod till;\npub use cart::round_up;\n",
    "shop/src/cart.rs": """
pub struct Cart { count: u32 }
pub trait Priced {
    fn net_price(&self, rate: u32) -> u32;
}
impl Priced for Cart {
    fn net_price(&self, rate: u32) -> u32 { rate }
}
impl Cart {
    pub fn new(count: u32) -> Self { Cart { count } }
    pub fn total(&self, rate: u32) -> u32 {
        round_up(rate * self.count) // => round_up
    }
    pub fn twice(&self) -> u32 {
        let other = Self::new(2); // => Cart.new
        self.total(2) // => Cart.total
    }
}
pub fn round_up(cents: u32) -> u32 { cents + 1 }
""",
    "shop/src/till.rs": """
use crate::cart::{self, Cart, Priced};
use crate::cart::round_up as up;
pub struct Bill;
impl Bill {
    fn total(&self, rate: u32) -> u32 { rate }
}
pub struct Till { basket: Cart }
impl Till {
    fn sum(&self, given: &Cart, bill: &Bill, item: &dyn Priced, boxed: Box<Cart>) {
        let made = Cart::new(1); // => Cart.new
        let names = Vec::new();
        made.total(1); // => Cart.total
        given.total(1); // => Cart.total
        boxed.total(1); // => Cart.total
        bill.total(1);
        self.basket.total(1); // => Cart.total
        Cart::total(given, 1); // => Cart.total
        println!("{}", given.total(1)); // => Cart.total
        item.net_price(1); // => Priced.net_price
        let cents = cart::round_up(1); // => round_up
        crate::round_up(1); // => round_up
        other::round_up(1);
        assert_eq!(cart::round_up(1), 2); // => round_up
    }
}
""",
}
JAVA = {
    "internal/shop/Priced.java": "package shop;\npublic interface Priced {\n  int netPrice(int rate);\n}\n",
    "internal/shop/Cart.java": """
package shop;
public class Cart implements Priced {
  public Cart(int count) {}
  public int netPrice(int rate) { return rate; }
  public int total(int rate) {
    return roundUp(rate); // => Cart.roundUp
  }
  public static int roundUp(int cents) { return cents + 1; }
}
""",
    "internal/shop/BigCart.java": """
package shop;
class BigCart extends Cart {
  BigCart() {
    super(9); // => Cart.Cart
  }
  int twice() {
    int total = total(1); // => Cart.total
    return super.total(2); // => Cart.total
  }
}
""",
    "till/Till.java": """
package till;
import shop.Cart;
import shop.Priced;
import static shop.Cart.roundUp;
class Bill { int total(int rate) { return rate; } }
class Till {
  private Cart basket;
  void sum(Cart given, Bill bill, Priced item, java.util.List<Cart> all) {
    var made = new Cart(1); // => Cart.Cart
    made.total(1); // => Cart.total
    given.total(1); // => Cart.total
    bill.total(1);
    new Bill().total(1);
    this.basket.total(1); // => Cart.total
    for (Cart each : all) each.total(1); // => Cart.total
    item.netPrice(1); // => Priced.netPrice
    roundUp(1); // => Cart.roundUp
    shop.Cart.roundUp(1); // => Cart.roundUp
    Math.roundUp(1);
  }
}
""",
}
KOTLIN = {
    "shop/Cart.kt": """
package shop
interface Priced {
    fun netPrice(rate: Int): Int
}
open class Cart(val count: Int) {
    fun total(rate: Int): Int {
        return roundUp(rate) // => roundUp
    }
    companion object {
        fun filled(count: Int): Cart {
            return Cart(count) // => Cart
        }
    }
}
fun roundUp(cents: Int): Int = cents + 1
fun Cart.withTax(rate: Int): Int {
    return total(rate) // => Cart.total
}
""",
    "till/Till.kt": """
package till
import shop.Cart
import shop.Priced
import shop.roundUp
import shop.withTax
class Bill {
    fun total(rate: Int): Int = rate
}
class Till(private val basket: Cart?) {
    fun sum(given: Cart, bill: Bill, item: Priced) {
        val made = Cart(1) // => Cart
        made.total(1) // => Cart.total
        given.total(rate = 1) // => Cart.total
        bill.total(1)
        basket?.total(1) // => Cart.total
        item.netPrice(1) // => Priced.netPrice
        val cents = roundUp(1) // => roundUp
        Cart.filled(1) // => Cart.filled
        given.withTax(1) // => withTax
    }
}
""",
}
C = {
    "cart.c": """
int round_up(int cents) { return cents + 1; }
static int own_part(int cents) { return cents; }
int total(int rate) {
    int cents = round_up(rate); // => round_up
    return own_part(cents); // => own_part
}
""",
    "till.c": """
static int own_part(int cents) { return cents; }
int sum(struct bill *bill) {
    int cents;
    cents = total(1); // => total
    bill->total(1);
    if (round_up(cents)) // => round_up
        return own_part(1);
}
""",
}
CPP = {
    "cart.h": """
namespace shop {
class Cart {
 public:
  Cart(int count) {}
  int total(int rate) const { return rate; }
  int twice() const;
  static Cart filled(int count) {
    return Cart(count); // => shop.Cart.Cart
  }
};
inline int round_up(int cents) { return cents + 1; }
}
""",
    "cart.cc": """
namespace shop {
int Cart::twice() const {
  round_up(1); // => shop.round_up
  this->total(1); // => shop.Cart.total
  return total(2); // => shop.Cart.total
}
}
""",
    "till.cc": """
struct Bill { int total(int rate) { return rate; } };
void sum(const shop::Cart& given, Bill* bill, std::unique_ptr<shop::Cart> owned) {
  shop::Cart made(1); // => shop.Cart.Cart
  auto* other = new shop::Cart(1); // => shop.Cart.Cart
  made.total(1); // => shop.Cart.total
  other->total(1); // => shop.Cart.total
  owned->total(1); // => shop.Cart.total
  given.total(1); // => shop.Cart.total
  bill->total(1);
  shop::Cart::filled(1); // => shop.Cart.filled
  shop::round_up(1); // => shop.round_up
  std::round_up(1);
}
""",
}
C_SHARP = {
    "Shop/Cart.cs": """
namespace Shop;
public interface IPriced {
    int NetPrice(int rate);
}
public class Cart {
    public Cart(int count) {}
    public int Total(int rate) {
        return RoundUp(rate); // => Cart.RoundUp
    }
    public static int RoundUp(int cents) => cents + 1;
}
public static class Taxes {
    public static int WithTax(this Cart cart, int rate) => rate;
}
""",
    "Till/Till.cs": """
using Shop;
using static Shop.Cart;
class Bill { public int Total(int rate) => rate; }
class BigCart : Cart {
    BigCart() : base(9) {} // => Cart.Cart
    int Twice() => base.Total(2); // => Cart.Total
}
class Till(Cart first) {
    private readonly Cart _basket;
    public Cart Spare { get; }
    void Sum(Cart given, Bill bill, IPriced item) {
        var made = new Cart(1); // => Cart.Cart
        made.Total(1); // => Cart.Total
        given?.Total(rate: 1); // => Cart.Total
        bill.Total(1);
        _basket.Total(1); // => Cart.Total
        Spare.Total(1); // => Cart.Total
        first.Total(1); // => Cart.Total
        item.NetPrice(1); // => IPriced.NetPrice
        var cents = Shop.Cart.RoundUp(1); // => Cart.RoundUp
        RoundUp(1); // => Cart.RoundUp
        Math.RoundUp(1);
        given.WithTax(1); // => Taxes.WithTax
        var text = $"{given.Total(1)}"; // => Cart.Total
    }
}
""",
}
RUBY = {
    "lib/shop/cart.rb": """
module Shop
  module Priced
    def net_price(rate)
      rate
    end
  end
  class Cart
    include Priced
    def initialize(count)
      @count = count
    end
    def total(rate)
      net_price(rate) # => Shop.Priced.net_price
    end
    def self.round_up(cents)
      cents + 1
    end
    def line_count()
      self.total 2 # => Shop.Cart.total
    end
  end
end
""",
    "lib/till.rb": """
class Bill
  def total(rate)
    rate
  end
end
class Till
  def sum(cart)
    made = Shop::Cart.new(1) # => Shop.Cart.initialize
    made.total(1) # => Shop.Cart.total
    cart.total(1) # => Shop.Cart.total
    bill = Bill.new
    bill.total(1)
    cents = Shop::Cart.round_up 1 # => Shop.Cart.round_up
    Other.round_up(1)
    puts "#{cart.line_count}" # => Shop.Cart.line_count
  end
end
helpers Shop::Priced
def show
  net_price(1) # => Shop.Priced.net_price
end
""",
}
PHP = {
    "src/Shop/Cart.php": """<?php
namespace App\\Shop;
interface Priced {
    public function netPrice(int $rate): int;
}
class Cart {
    public function __construct(int $count) {}
    public function total(int $rate): int {
        return self::roundUp($rate); // => Cart.roundUp
    }
    public static function roundUp(int $cents): int { return $cents + 1; }
}
class BigCart extends Cart {
    public function __construct() {
        parent::__construct(9); // => Cart.__construct
        $this->total(1); // => Cart.total
        static::roundUp(1); // => Cart.roundUp
    }
}
""",
    "src/helpers.php": "<?php\nfunction to_cents(int $whole): int { return $whole * 100; }\n",
    "src/Till/Till.php": """<?php
namespace App\\Till;
use App\\Shop\\{Cart, Priced};
class Bill { public function total(int $rate): int { return $rate; } }
class Till {
    public function __construct(private Cart $basket, private Bill $bill) {}
    public function sum(?Cart $given, Bill $bill, Priced $item) {
        $made = new Cart(1); // => Cart.__construct
        $made->total(1); // => Cart.total
        $given?->total(rate: 1); // => Cart.total
        $bill->total(1);
        $this->bill->total(1);
        $this->basket->total(1); // => Cart.total
        $item->netPrice(1); // => Priced.netPrice
        $cents = \\App\\Shop\\Cart::roundUp(1); // => Cart.roundUp
        Math::roundUp(1);
        to_cents(1); // => to_cents
    }
}
""",
}
SWIFT = {
    "Sources/Shop/Cart.swift": """
protocol Priced {
    func netPrice(_ rate: Int) -> Int
}
struct Cart {
    init(count: Int) {}
    func total(rate: Int) -> Int {
        return roundUp(rate) // => roundUp
    }
    static func filled(_ count: Int) -> Cart {
        return Cart(count: count) // => Cart.init
    }
}
func roundUp(_ cents: Int) -> Int { cents + 1 }
""",
    "Sources/Shop/Till.swift": """
struct Bill { func total(rate: Int) -> Int { rate } }
extension Cart {
    func twice() -> Int {
        self.total(rate: 1) // => Cart.total
        return total(rate: 2) // => Cart.total
    }
}
class Till {
    var basket: Cart?
    func sum(given: Cart, bill: Bill, item: any Priced) {
        let made = Cart(count: 1) // => Cart.init
        made.total(rate: 1) // => Cart.total
        given.total(rate: 1) // => Cart.total
        bill.total(rate: 1)
        basket?.total(rate: 1) // => Cart.total
        item.netPrice(1) // => Priced.netPrice
        let cents = 1 + roundUp(1) // => roundUp
        Cart.filled(1) // => Cart.filled
    }
}
""",
}
# The files, and one more required parameter. What the marks name is defined in the first file that has the name.
PROGRAMS = {
    "Rust": (RUST, "more: u32"),
    "Java": (JAVA, "int more"),
    "Kotlin": (KOTLIN, "more: Int"),
    "C": (C, "int more"),
    "C++": (CPP, "int more"),
    "C#": (C_SHARP, "int more"),
    "Ruby": (RUBY, "more"),
    "PHP": (PHP, "int $more"),
    "Swift": (SWIFT, "more: Int"),
}

# Changes that break nothing: the files, and the new texts of some.
FIELDS = "  int passed;\n  int failed;\n  int skipped;\n"
QUIET = {
    "an addition to std": (
        {"a.h": "namespace std {\nstruct Tuple {};\n}\n", "b.cc": "std::string text;\n"},
        {"a.h": "\n"},
    ),
    "a copy of a template of std": (
        {"a.h": "template <typename T> struct is_pointer {};\n", "b.cc": "bool b = std::is_pointer<int>::value;\n"},
        {"a.h": "\n"},
    ),
    "a type parameter with the name of a class": (
        {"a.h": "class Item {};\n", "b.h": "template <typename Item>\nItem first(Item item);\n"},
        {"a.h": "\n"},
    ),
    "a type parameter in Java": (
        {"Item.java": "class Item {}\n", "B.java": "class B<Item> {\n  Item first;\n}\n"},
        {"Item.java": "\n"},
    ),
    "a constructor that is called through an alias": (
        {"a.h": f"class Case {{\n  Case(int a) {{}}\n{FIELDS}}};\n", "b.cc": "auto made = Case(1);\n"},
        {"a.h": f"class Suite {{\n  Suite(int a) {{}}\n{FIELDS}}};\nusing Case = Suite;\n"},
    ),
    "a trait that now comes from another crate": (
        {"src/lib.rs": "pub use crate::a::Same;\n", "src/a.rs": "pub trait Same {}\n"}
        | {"src/b.rs": "use crate::Same;\nfn f(a: &dyn Same) {}\n"},
        {"src/lib.rs": "pub use same::Same;\n", "src/a.rs": "\n"},
    ),
    "a new call of a library's method with the name of a removed one": (
        {"A.cs": "class A {\n  void GetFields(object a) { Walk(a); }\n}\n"},
        {"A.cs": "class A {\n  int size = Of().GetFields(1);\n}\n"},
    ),
    "a copy of a class of Ruby's": (
        {"a.rb": "class ClosedQueueError < StandardError\nend\n", "b.rb": "raise ClosedQueueError\n"},
        {"a.rb": "\n"},
    ),
    "a constant that a library's class is given": (
        {"a.rb": "class A < Lib::Test\n  LIMIT = 1\n  def f\n    LIMIT\n  end\nend\n"}
        | {"b.rb": "module Skips\n  LIMIT = 1\nend\nLib::Test.include Skips\n"},
        {"a.rb": "class A < Lib::Test\n  def f\n    LIMIT\n  end\nend\n"},
    ),
    "a parameter of a second constructor": (
        {"a.kt": "class A(n: Int) {\n  val option = 1\n  constructor(option: O) : this(option.size)\n}\n"},
        {"a.kt": "class A(n: Int) {\n  constructor(option: O) : this(option.size)\n}\n"},
    ),
    "a second constructor that takes the old calls": (
        {"a.kt": "class Fault(a: Int)\n", "b.kt": "val made = Fault(1)\n"},
        {"a.kt": "class Fault(a: Int, b: Int) {\n  constructor(a: Int) : this(a, 1)\n}\n"},
    ),
    "a static function that goes into a header": (
        {"a.c": "static int round_up(int a) { return a + 1; }\nint f() { return round_up(1); }\n"},
        {"a.c": "int f() { return round_up(1); }\n", "a.h": "int round_up(int a);\n"},
    ),
    "a class that only named a suite of tests": (
        {"a.cc": "class CartSuite {};\nTEST(CartSuite, Empty) {}\n"},
        {"a.cc": "TEST(CartSuite, Empty) {}\n"},
    ),
    "a field that the parser now misses": (
        {"a.h": "class A {\n  Cart* const last_cart;\n  void f() { last_cart->g(); }\n};\n"},
        {"a.h": "class A {\n  Cart* const last_cart GUARDED_BY(m);\n  void f() { last_cart->g(); }\n};\n"},
    ),
    "a class that gets a macro before its name": (
        {"a.h": "class Lock {\n  int a;\n};\n", "b.cc": "Lock lock;\n"},
        {"a.h": "class LOCKABLE Lock {\n public:\n  void f() RELEASES(a) {}\n  int a;\n}\n"},
    ),
    "a method that is now imported": (
        {"A.java": "class A {\n  static int toInt(long a) {}\n  int b = toInt(1);\n}\n"},
        {"A.java": "import static lib.Numbers.toInt;\nclass A {\n  int b = toInt(1);\n}\n"},
    ),
    "a struct that gets a macro before its name": (
        {"a.h": "struct Options {\n  int a;\n};\n", "b.cc": "Options options;\n"},
        {"a.h": "struct SHOP_EXPORT Options {\n  int a;\n};\n"},
    ),
    "a fallback for a constant of Ruby": (
        {"a.rb": "RUBY_ENGINE = 'ruby' unless defined? RUBY_ENGINE\n", "b.rb": "puts RUBY_ENGINE\n"},
        {"a.rb": "x = 1\n"},
    ),
    "a method that every object has": (
        {"a.rb": "class A\n  def caller_locations\n  end\n  def f\n    caller_locations.first\n  end\nend\n"},
        {"a.rb": "class A\n  def f\n    caller_locations.first\n  end\nend\n"},
    ),
    "a constructor that is now inherited": (
        {"a.rb": "class A < Hash\n  def initialize(a)\n  end\nend\n", "b.rb": "A.new(1)\n"},
        {"a.rb": "class A < Hash\nend\n"},
    ),
    "a parameter of an outer method": (
        {"A.java": "class A {\n  int lastRate;\n  void f(int lastRate) { new B() { int g = lastRate; }; }\n}\n"},
        {"A.java": "class A {\n  void f(int lastRate) { new B() { int g = lastRate; }; }\n}\n"},
    ),
    "a type that is named, and not made": (
        {"A.cs": "class Cart {\n  public Cart(int a) {}\n}\n", "B.cs": "class B { List<Cart> all; }\n"},
        {"A.cs": "class Cart {\n}\n"},
    ),
    "a constructor that is now primary": (
        {"A.cs": "class Cart {\n  public Cart(int a) {}\n}\n", "B.cs": "class B { object a = new Cart(1); }\n"},
        {"A.cs": "class Cart(int a) {\n}\n"},
    ),
    "a method that is now an extension of an interface": (
        {"A.cs": "class Cart {\n  public void AddUp() {}\n}\n", "B.cs": "class B { void F() { cart.AddUp(); } }\n"},
        {"A.cs": "class Cart : ISum {\n}\n", "C.cs": "static class C { public static void AddUp(this ISum a) {} }\n"},
    ),
    "an extension that a library took over": (
        {"a.kt": "fun File.isHidden() = true\n", "b.kt": "fun f(file: File) = file.isHidden()\n"},
        {"a.kt": "val x = 1\n"},
    ),
    "a function that has a method's name": (
        {"a.rs": "struct S;\nimpl S {\n    fn add_up() {}\n    fn f() { add_up(); }\n}\n"},
        {"a.rs": "struct S;\nimpl S {\n    fn f() { add_up(); }\n}\n"},
    ),
}
# A file that defines Cart, and one that uses it in its last line.
TYPE_USES = {
    "Rust": {"src/a.rs": "pub struct Cart;\n", "src/b.rs": "use crate::a::Cart;\nfn f(a: Vec<Cart>) {}"},
    "Java": {"A.java": "class Cart {}\n", "B.java": "class B { List<Cart> all; }"},
    "Kotlin": {"a.kt": "class Cart\n", "b.kt": "fun f(a: Cart?) {}"},
    "C": {"a.h": "struct Cart { int a; };\n", "b.c": "void f(struct Cart *a) {}"},
    "C++": {"a.h": "class Cart {};\n", "b.cc": "class B : public Cart {};"},
    "C#": {"A.cs": "class Cart {}\n", "B.cs": "class B { void F(Cart a) {} }"},
    "Ruby": {"a.rb": "class Cart\nend\n", "b.rb": "Cart.new"},
    "PHP": {"a.php": "<?php\nclass Cart {}\n", "b.php": "<?php\nfunction f(Cart $a) {}"},
    "Swift": {"a.swift": "struct Cart {}\n", "b.swift": "func f(a: Cart) {}"},
}


def marked_uses(files):
    uses = defaultdict(set)
    for path, text in files.items():
        for number, line in enumerate(text.split("\n"), 1):
            for name in re.findall(r"(?://|#) => (\S+)", line):
                uses[name].add((path, number))
    return uses


def definition_of(codebase, name):
    symbols = (Definition(path, each) for path in codebase.files for each in codebase.outline(path).symbols)
    return next(each for each in symbols if each.symbol.name == name)


def possible_uses(parsers, files, edited):
    """The places that are reported, apart from imports."""
    code = compared(parsers, files, edited)
    broken = broken_uses(code)
    assert not broken.sure
    imports = {(path, each.line) for path in code.new.files for each in code.new.outline(path).imports}
    return {(use.path, use.line) for use in broken.possible} - imports


def assert_same_lines(expected, found, files):
    differences = [
        f"{name} {'missed' if (path, line) in expected[name] else 'extra'}: {files[path].splitlines()[line - 1]}"
        for name in expected
        for path, line in sorted(expected[name] ^ found[name])
    ]
    assert not differences, "\n".join(["", *differences])


@pytest.mark.parametrize("language", PROGRAMS)
def test_callers(parsers, language):
    files = PROGRAMS[language][0]
    index, expected, found = Index(Codebase(Texts(files), parsers)), marked_uses(files), {}
    for name in expected:
        referrals = index.references_to(definition_of(index.codebase, name))
        found[name] = {(each.path, each.reference.line) for each in referrals if each.reference.arguments}
    assert_same_lines(expected, found, files)


@pytest.mark.parametrize("language", PROGRAMS)
def test_callees(parsers, language):
    files = PROGRAMS[language][0]
    index, found = Index(Codebase(Texts(files), parsers)), defaultdict(set)
    for path in files:
        for symbol in (each for each in index.codebase.outline(path).symbols if each.kind in FUNCTIONS):
            for each in index.references_from(Definition(path, symbol)):
                called = each.definition
                for callee in index.names(called.language).callees(Found((called,))) or [None]:
                    run = callee.definition if callee else called
                    if run == definition_of(index.codebase, run.symbol.name):
                        found[run.symbol.name].add((path, each.reference.line))
    assert_same_lines(marked_uses(files), found, files)


@pytest.mark.parametrize("edit", ["rename", "add a parameter"])
@pytest.mark.parametrize("language", PROGRAMS)
def test_a_change_to_what_is_called_gives_possible_uses(parsers, language, edit):
    files, parameter = PROGRAMS[language]
    expected, found = marked_uses(files), {}
    for name in list(expected):
        path, symbol = definition = definition_of(Codebase(Texts(files), parsers), name)
        lines = files[path].split("\n")
        line = lines[symbol.line - 1]
        if edit == "add a parameter" and symbol.kind in FUNCTIONS:
            lines[symbol.line - 1] = line.replace(")", f", {parameter})", 1).replace("(, ", "(")
        elif symbol.kind in FUNCTIONS and not definition.language.is_constructor(name):
            lines[symbol.line - 1] = line.replace(symbol.short_name + "(", "another(", 1)
        else:
            expected[name] = set()
        found[name] = possible_uses(parsers, files, {path: "\n".join(lines)})
    assert_same_lines(expected, found, files)


@pytest.mark.parametrize("name", ["Basket", ""])
@pytest.mark.parametrize("language", TYPE_USES)
def test_a_renamed_or_removed_type_gives_a_possible_use(parsers, language, name):
    (home, text), (path, use) = TYPE_USES[language].items()
    edited = {home: text.replace("Cart", name) if name else "\n"}
    assert possible_uses(parsers, TYPE_USES[language], edited) == {(path, use.count("\n") + 1)}


@pytest.mark.parametrize("name", QUIET)
def test_a_change_that_breaks_nothing(parsers, name):
    assert not possible_uses(parsers, *QUIET[name])


def test_a_static_function_is_looked_for_in_its_own_file_alone(parsers):
    text = "static void update(void) {}\nvoid run(void) { update(); }\n"
    index = Index(Codebase(Texts({"a.c": text, "b.c": text, "c.h": text}), parsers))
    in_source, in_header = (Definition(path, index.codebase.outline(path).symbols[0]) for path in ("a.c", "c.h"))
    assert index.candidates(index.searches_for(in_source)) == {"a.c": {"update"}}
    assert len(index.candidates(index.searches_for(in_header))) == 3
