//! Fills [templates](super::templates) with random rules. They check, and they end, but they may fail while running.
//!
//! A helper or a `let` is declared at the moment when an expression wants one. Each part draws from a stream of its
//! own, so that one can be pruned, with all that it declares, and leave the others as they were.

use std::collections::HashSet;
use std::mem::{replace, take};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::templates::{self, DATA, Templates, Ty, forms};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Constant,
    Varying,
    Changeable,
    /// It hides its namesakes, and is not read.
    Unread,
}

/// What an expression may read: a name, or any template made of names, such as `x[$i % 8]`.
#[derive(Clone)]
struct Name {
    text: String,
    ty: Ty,
    role: Role,
}

#[derive(Clone)]
struct Helper {
    name: String,
    parameter: Ty,
    result: Ty,
}

/// The model whose rules are being written.
#[derive(Default)]
struct Model {
    names: Vec<Name>,
    members: Vec<String>,
    helpers: Vec<Helper>,
    /// A template for another instance of it.
    instance: Option<String>,
}

pub struct Writer {
    random: Random,
    pruned: HashSet<u64>,
    /// Those that could be pruned, the outer before the inner.
    pub parts: Vec<u64>,
    declarations: Vec<String>,
    model: Option<Model>,
    names: Vec<Name>,
    /// Templates of the jumps that are allowed here.
    jumps: Vec<String>,
    fresh_names: usize,
    depth: usize,
    /// The percentage of forms that are not linear.
    wildness: u32,
    /// The percentage of disguises that are put on. Few leave a rule readable, and many find what cannot be read.
    disguising: u32,
    /// Whether rules are written that often fail. Others fail only by a rare overflow.
    pub is_reckless: bool,
}

impl Writer {
    pub fn new(seed: u64, pruned: HashSet<u64>) -> Writer {
        let mut random = Random::seed_from_u64(seed);
        Writer {
            depth: [1, 2, 2, 3][random.random_range(0..4)],
            wildness: [0, 10, 30, 60][random.random_range(0..4)],
            disguising: [5, 10, 20, 50][random.random_range(0..4)],
            is_reckless: random.random_ratio(1, 5),
            random,
            pruned,
            parts: Vec::new(),
            declarations: Vec::new(),
            model: None,
            names: Vec::new(),
            jumps: Vec::new(),
            fresh_names: 0,
        }
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.random.random_ratio(percent, 100)
    }

    pub fn one_of<T: Clone>(&mut self, choices: &[T]) -> T {
        choices.choose(&mut self.random).expect("there are choices").clone()
    }

    /// Starts the model under test. `instance` is a template for another of its kind, if its helpers can be called.
    pub fn open_model(&mut self, instance: Option<&str>) {
        self.model = Some(Model { instance: instance.map(str::to_owned), ..Model::default() });
    }

    /// Lets all the model's rules read something.
    pub fn member(&mut self, text: &str, ty: Ty, role: Role) {
        let name = Name { text: text.to_owned(), ty, role };
        self.model.as_mut().expect("a model is open").names.push(name.clone());
        self.names.push(name);
    }

    /// Ends the model, and gives the helpers and `let`s that its rules need.
    pub fn close_model(&mut self) -> String {
        self.names.clear();
        self.model.take().expect("a model is open").members.join("\n")
    }

    /// `text`, after the top-level declarations that it needs.
    pub fn program(&self, text: &str) -> String {
        let text = format!("{}\n{text}", self.declarations.join("\n"));
        let prelude = templates::PRELUDE.iter().filter(|(name, _)| text.contains(name));
        prelude.map(|(_, line)| format!("{line}\n")).collect::<String>() + &text
    }

    /// Fills a template, in which `$T` is an Int.
    pub fn write(&mut self, template: &str) -> String {
        self.fill(template, Ty::Int, "", self.depth)
    }

    /// Fills one of the templates.
    pub fn any_of(&mut self, templates: &[&str]) -> String {
        let template = self.one_of(templates);
        self.write(template)
    }

    /// Writes with more in scope.
    pub fn seeing<T>(&mut self, names: &[(&str, Ty)], role: Role, write: impl FnOnce(&mut Writer) -> T) -> T {
        let known = self.names.len();
        self.names.extend(names.iter().map(|&(text, ty)| Name { text: text.to_owned(), ty, role }));
        let written = write(self);
        self.names.truncate(known);
        written
    }

    /// The statements of a move that may change these variables.
    pub fn move_body(&mut self, variables: &[(&str, Ty)]) -> String {
        self.jumps = vec!["return".to_owned()];
        let body = self.seeing(variables, Role::Changeable, |this| this.write("$A; $S; $A"));
        self.jumps.clear();
        body
    }

    /// Writes something with this chance, and otherwise nothing.
    pub fn perhaps(&mut self, percent: u32, write: impl FnOnce(&mut Writer) -> String) -> String {
        if self.chance(percent) { self.part(write, |_| String::new()) } else { String::new() }
    }

    pub fn literal(&mut self, ty: Ty) -> String {
        self.one_of(forms(ty).literals).to_owned()
    }

    /// An expression with the value of `text`, unless it fails.
    pub fn disguised(&mut self, ty: Ty, text: &str) -> String {
        self.disguise(ty, text, self.depth)
    }

    fn part(&mut self, whole: impl FnOnce(&mut Self) -> String, pruned: impl FnOnce(&mut Self) -> String) -> String {
        let part = self.random.random();
        let outer = replace(&mut self.random, Random::seed_from_u64(part));
        let text = if self.pruned.contains(&part) {
            pruned(self)
        } else {
            self.parts.push(part);
            whole(self)
        };
        self.random = outer;
        text
    }

    /// What is in scope, without all that mentions a name which a later one hides.
    fn visible(&self, is_wanted: impl Fn(&Name) -> bool) -> Vec<Name> {
        let is_hidden = |place: usize| {
            let mut words = self.names[place].text.split(|c: char| !c.is_alphanumeric() && c != '$');
            words.any(|word| self.names[place + 1..].iter().any(|later| later.text == word))
        };
        let places = (0..self.names.len()).filter(|&place| is_wanted(&self.names[place]) && !is_hidden(place));
        let places = places.filter(|&place| self.names[place].role != Role::Unread);
        places.map(|place| self.names[place].clone()).collect()
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.fresh_names += 1;
        format!("{stem}{}", self.fresh_names)
    }

    /// A name for a local, which now and then hides another.
    fn local(&mut self) -> String {
        let plain = self.visible(|name| name.text.chars().all(char::is_alphanumeric));
        let is_hiding = self.chance(15);
        let place = self.random.random::<u32>() as usize;
        if is_hiding && !plain.is_empty() { plain[place % plain.len()].text.clone() } else { self.fresh("v") }
    }

    /// Writes with only these names and this model in scope.
    fn elsewhere<T>(&mut self, names: Vec<Name>, model: &mut Option<Model>, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (replace(&mut self.names, names), take(&mut self.jumps), replace(&mut self.model, model.take()));
        let written = write(self);
        *model = self.model.take();
        (self.names, self.jumps, self.model) = outer;
        written
    }

    fn leaf(&mut self, ty: Ty) -> String {
        let names = self.visible(|name| name.ty == ty);
        if names.is_empty() || self.chance(20) {
            return self.literal(ty);
        }
        // The latest names are the ones that the rule is about.
        let from = if self.chance(50) { names.len().saturating_sub(2) } else { 0 };
        let name = self.one_of(&names[from..]);
        self.fill(&name.text, ty, "", 0)
    }

    fn expression(&mut self, ty: Ty, depth: usize) -> String {
        let whole = |this: &mut Self| {
            let Some(depth) = depth.checked_sub(1) else { return this.leaf(ty) };
            let forms = forms(ty);
            let templates = match this.random.random_range(0..100) {
                0..10 if ty != Ty::Bool => return this.leaf(ty),
                10..25 => return this.call(ty, None, depth),
                25..30 => {
                    let inner = this.expression(ty, depth);
                    return this.put_on_disguise(ty, &inner, 1);
                }
                30..45 => templates::OF_ANY_TYPE,
                45..52 if this.is_reckless => forms.reckless,
                _ if this.chance(this.wildness) => forms.others,
                _ => forms.linear,
            };
            format!("({})", this.choose_and_fill(templates, ty, "", depth))
        };
        self.part(whole, |this| if depth == 0 { this.literal(ty) } else { this.leaf(ty) })
    }

    fn constant(&mut self, depth: usize) -> String {
        let literal = |this: &mut Self| this.one_of(&["0", "1", "1", "2", "2", "3"]).to_owned();
        if self.chance(75) {
            return literal(self);
        }
        let whole = |this: &mut Self| {
            let names = this.visible(|name| name.role == Role::Constant);
            this.elsewhere(names, &mut None, |this| format!("({} % 4)", this.expression(Ty::Int, depth)))
        };
        self.part(whole, literal)
    }

    fn disguise(&mut self, ty: Ty, text: &str, depth: usize) -> String {
        let text = format!("({text})");
        if !self.chance(self.disguising) {
            return text;
        }
        self.put_on_disguise(ty, &text, depth)
    }

    fn put_on_disguise(&mut self, ty: Ty, text: &str, depth: usize) -> String {
        let whole = |this: &mut Self| {
            let disguised = match this.random.random_range(0..100) {
                0..30 => this.call(ty, Some(text), 0),
                30..50 if matches!(ty, Ty::Int | Ty::Exact) => {
                    this.choose_and_fill(templates::NUMBER_DISGUISES, ty, text, 0)
                }
                _ => this.choose_and_fill(templates::DISGUISES, ty, text, depth.min(2) / 2),
            };
            if depth > 2 { this.disguise(ty, &disguised, 1) } else { format!("({disguised})") }
        };
        self.part(whole, |_| text.to_owned())
    }

    /// Reads a `let` or calls a helper: of the top level, of this model, or of another. It gives `wanted`, if any.
    fn call(&mut self, ty: Ty, wanted: Option<&str>, depth: usize) -> String {
        let is_let = self.chance(30) && wanted.is_none();
        let define = |this: &mut Self| this.define(ty, is_let, wanted.is_some(), depth);
        let (owner, helper) = match (self.random.random_range(0..10), self.model.is_some()) {
            (0..5, true) => {
                let mut model = self.model.take();
                let (names, helpers) = model.as_ref().map(|it| (it.names.clone(), it.helpers.clone())).unwrap();
                let old = helpers.into_iter().rfind(|helper| helper.result == ty);
                let helper = old.filter(|_| self.chance(40) && !is_let && wanted.is_none()).unwrap_or_else(|| {
                    let (helper, text) = self.elsewhere(names, &mut model, define);
                    let model = model.as_mut().unwrap();
                    model.members.push(text);
                    model.helpers.extend((!is_let).then(|| helper.clone()));
                    helper
                });
                let instance = model.as_ref().and_then(|model| model.instance.clone()).filter(|_| self.chance(15));
                self.model = model;
                (instance.map(|instance| instance + ".").unwrap_or_default(), helper)
            }
            (0..7, _) => {
                let (helper, text) = self.elsewhere(Vec::new(), &mut None, define);
                self.declarations.push(text);
                (String::new(), helper)
            }
            _ => {
                let name = self.fresh("other");
                let names = [("size", Role::Constant), ("y", Role::Varying)].map(|(text, role)| Name {
                    text: text.to_owned(),
                    ty: Ty::Int,
                    role,
                });
                let mut model = Some(Model { names: names.to_vec(), ..Model::default() });
                let (helper, text) = self.elsewhere(names.to_vec(), &mut model, define);
                let members = model.unwrap().members.join("\n");
                self.declarations.push(format!(
                    "puzzle {name}(size = 3) {{\nstate y = 1\nmove step(d in 1..2) => y += d\n{members}\n{text}\n}}"
                ));
                let instances = ["@.", "@.", "@($i).", "at(@, y: $i).", "after(@($k), [moves(@)[$i % 2]])."];
                (self.one_of(&instances).replace('@', &name), helper)
            }
        };
        let argument = if wanted.is_some() { "@".to_owned() } else { helper.parameter.hole() };
        let arguments = if is_let { String::new() } else { format!("($i, {argument})") };
        self.fill(&format!("{owner}{}{arguments}", helper.name), ty, wanted.unwrap_or_default(), depth)
    }

    /// A `let`, or a helper of an Int and one more parameter, which it gives back if it `is_identity`.
    fn define(&mut self, result: Ty, is_let: bool, is_identity: bool, depth: usize) -> (Helper, String) {
        let name = self.fresh(if is_let { "kept" } else { "helper" });
        let parameter = if is_identity || self.chance(60) { result } else { self.one_of(DATA) };
        let helper = Helper { name: name.clone(), parameter, result };
        if is_let {
            return (helper, format!("let {name} = {}", self.expression(result, depth)));
        }
        let (first, second) = (self.local(), self.fresh("v"));
        let body = self.seeing(&[(&first, Ty::Int), (&second, parameter)], Role::Varying, |this| {
            if is_identity {
                let bodies = &["= @", "{ $S; return @ }", "{ for _ in $l { if $b { return @ } }; @ }"];
                return this.choose_and_fill(bodies, result, &second, 0);
            }
            this.jumps = vec![format!("return {}", result.hole())];
            if this.chance(10) {
                let recursion = format!("= if 0 < @ < 3 {{ {name}(@ - 1, {}) }} else {{ $T }}", parameter.hole());
                return this.fill(&recursion, result, &first, depth);
            }
            this.choose_and_fill(templates::BODIES, result, "", depth.min(1))
        });
        (helper, format!("fn {name}({first}, {second}) {body}"))
    }

    fn statement(&mut self, depth: usize) -> String {
        let whole = |this: &mut Self| match depth.checked_sub(1) {
            None if !this.jumps.is_empty() && this.chance(30) => this.fill("if $i > $i { $J }", Ty::Int, "", 0),
            None => this.assignment(0),
            Some(_) if this.is_reckless && this.chance(8) => {
                this.choose_and_fill(templates::RECKLESS_STATEMENTS, Ty::Int, "", depth)
            }
            Some(depth) => this.choose_and_fill(templates::STATEMENTS, Ty::Int, "", depth),
        };
        self.part(whole, |_| "let _ = 0".to_owned())
    }

    fn assignment(&mut self, depth: usize) -> String {
        let whole = |this: &mut Self| {
            let variables = this.visible(|name| name.role == Role::Changeable);
            let Some(Name { text, ty, .. }) = variables.choose(&mut this.random).cloned() else {
                return this.fill("let _ = $i", Ty::Int, "", 0);
            };
            let can_grow = matches!(ty, Ty::List | Ty::Text);
            let templates = if this.chance(25) && !can_grow { &["@ = $T"] } else { forms(ty).assignments };
            // A sum that is added to itself in a loop soon has too many parts to solve.
            let sums = variables.iter().filter(|name| name.ty == Ty::Position && ty == Ty::Position);
            let sums: Vec<_> = sums.map(|name| (name.text.as_str(), name.ty)).collect();
            this.seeing(&sums, Role::Unread, |this| this.choose_and_fill(templates, ty, &text, depth))
        };
        self.part(whole, |_| "let _ = 0".to_owned())
    }

    fn choose_and_fill(&mut self, templates: Templates, ty: Ty, subject: &str, depth: usize) -> String {
        let can_assign = self.names.iter().any(|name| name.role == Role::Changeable);
        let fits = |template: &&str| {
            (!self.jumps.is_empty() || !template.contains("$J"))
                && (can_assign || !template.contains("$A") || template.contains("$~"))
        };
        let fitting: Vec<&str> = templates.iter().copied().filter(fits).collect();
        let template = self.one_of(&fitting);
        self.fill(template, ty, subject, depth)
    }

    /// A comprehension's clauses, whose names stay in scope.
    fn clauses(&mut self, may_be_empty: bool, depth: usize) -> String {
        let source = |this: &mut Self, depth| {
            let template = this.one_of(templates::SOURCES);
            this.fill_in_scope(template, Ty::Int, "", depth)
        };
        let first = source(self, depth.min(1));
        match self.random.random_range(0..6) {
            0 | 1 if may_be_empty => format!("{first} if {}", self.expression(Ty::Bool, 1.min(depth))),
            2 => format!("{first} for {}", source(self, 0)),
            _ => first,
        }
    }

    fn fill(&mut self, template: &str, ty: Ty, subject: &str, depth: usize) -> String {
        let (known, jumps) = (self.names.len(), self.jumps.clone());
        let text = self.fill_in_scope(template, ty, subject, depth);
        self.names.truncate(known);
        self.jumps = jumps;
        text
    }

    /// Leaves in scope what the template declares.
    fn fill_in_scope(&mut self, template: &str, ty: Ty, subject: &str, depth: usize) -> String {
        let has = |hole| template.contains(hole);
        // Neither a comprehension nor the head of a loop may leave an outer loop.
        if has("$c") || has("$C") || has("$B") {
            self.jumps.retain(|jump| jump.starts_with("return"));
        }
        let clauses = if has("$c") || has("$C") { self.clauses(has("$c"), depth) } else { String::new() };
        let unseen = ["$u", "$v"].map(|hole| if has(hole) { self.fresh("u") } else { String::new() });
        let any = if has("$a") || has("$+a") || has("$~a") { self.one_of(DATA) } else { ty };
        let type_of = |letter| match letter {
            'T' => ty,
            'a' => any,
            _ => Ty::from_letter(letter),
        };
        let (mut declared, mut pending, mut blocks) = (Vec::<String>::new(), Vec::new(), Vec::new());
        let mut text = String::new();
        let mut rest = template.chars();
        while let Some(next) = rest.next() {
            match next {
                '{' => blocks.push(self.names.len()),
                '}' => self.names.truncate(blocks.pop().expect("a template's braces match")),
                _ => {}
            }
            if matches!(next, '{' | ';') {
                self.names.append(&mut pending);
            }
            text += &match next {
                '@' => subject.to_owned(),
                '`' => {
                    let inner: String = rest.by_ref().take_while(|&c| c != '`').collect();
                    let inner = self.fill(&inner, ty, subject, depth);
                    self.disguise(Ty::Int, &inner, depth)
                }
                '$' => match rest.next().expect("a hole has a letter") {
                    sign @ ('+' | '~') => {
                        let name = if declared.is_empty() { self.local() } else { self.fresh("v") };
                        let role = if sign == '~' { Role::Changeable } else { Role::Varying };
                        let ty = type_of(rest.next().expect("a new name has a type"));
                        pending.push(Name { text: name.clone(), ty, role });
                        declared.push(name.clone());
                        name
                    }
                    '0' => declared[0].clone(),
                    'u' => unseen[0].clone(),
                    'v' => unseen[1].clone(),
                    'c' | 'C' => clauses.clone(),
                    'k' => self.constant(depth),
                    'd' => self.one_of(&["2", "2", "3", "4", "(-2)"]).to_owned(),
                    'Z' => self.literal(ty),
                    'S' => self.statement(depth),
                    'A' => self.assignment(depth),
                    'B' => {
                        self.jumps.extend(["break", "continue"].map(str::to_owned));
                        let body = self.fill("$S; $S", ty, "", depth);
                        self.jumps.truncate(self.jumps.len() - 2);
                        body
                    }
                    'J' => {
                        let jump = self.one_of(&self.jumps.clone());
                        self.fill(&jump, ty, "", 0)
                    }
                    letter => self.expression(type_of(letter), depth),
                },
                _ => next.to_string(),
            };
        }
        self.names.append(&mut pending);
        text
    }
}
