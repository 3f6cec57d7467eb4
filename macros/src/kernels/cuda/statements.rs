//! A source cut into its declarations, by its tokens, since clang loses those that it cannot parse.

use std::collections::HashSet;
use std::ops::Range;

use clang::{Entity, EntityKind, TranslationUnit};

use crate::kernels::source::edits::span_of;

/// A token that the preprocessor lets through.
pub struct Token<'a> {
    pub text: &'a str,
    pub span: Range<usize>,
    /// Where the comments in front of it start.
    pub lead: usize,
}

/// One declaration of a namespace or a class, as it was written.
#[derive(Default)]
pub struct Statement<'a, 'tu> {
    pub range: Range<usize>,
    /// Its tokens, without those of members that are statements of their own.
    pub words: Vec<&'a str>,
    /// What clang made of it.
    pub entities: Vec<Entity<'tu>>,
}

pub fn is_function(entity: &Entity) -> bool {
    use EntityKind::*;
    matches!(
        entity.get_kind(),
        FunctionDecl | FunctionTemplate | Method | Constructor | Destructor | ConversionFunction
    )
}

pub fn is_class(entity: &Entity) -> bool {
    use EntityKind::*;
    matches!(
        entity.get_kind(),
        StructDecl | ClassDecl | UnionDecl | ClassTemplate | ClassTemplatePartialSpecialization
    )
}

/// Older versions of libclang do not name `extern "C"`.
fn is_linkage(entity: &Entity) -> bool {
    match entity.get_kind() {
        EntityKind::UnexposedDecl => entity.get_name().is_none(),
        kind => kind == EntityKind::LinkageSpec,
    }
}

fn is_namespace(entity: &Entity) -> bool {
    entity.get_kind() == EntityKind::Namespace
}

fn is_scope(entity: &Entity) -> bool {
    is_namespace(entity) || is_linkage(entity)
}

/// Where an entity is in the text, if it is.
pub fn place(entity: &Entity) -> Option<usize> {
    let location = entity.get_location()?.get_expansion_location();
    let main = entity.get_translation_unit().get_entity().get_name()?;
    (location.file?.get_path() == *main).then_some(location.offset as usize)
}

/// The text's declarations outside functions, each before those in it.
pub fn declarations<'tu>(unit: &'tu TranslationUnit) -> Vec<Entity<'tu>> {
    fn add<'tu>(parent: Entity<'tu>, all: &mut Vec<Entity<'tu>>) {
        for entity in parent.get_children() {
            if entity.is_declaration() && place(&entity).is_some() {
                all.push(entity);
                if is_scope(&entity)
                    || is_class(&entity)
                    || entity.get_kind() == EntityKind::FriendDecl
                {
                    add(entity, all);
                }
            }
        }
    }
    let mut all = Vec::new();
    add(unit.get_entity(), &mut all);
    all
}

/// Members come before their classes.
pub fn statements<'a, 'tu>(
    unit: &'tu TranslationUnit,
    tokens: &[Token<'a>],
) -> Vec<Statement<'a, 'tu>> {
    let declared = declarations(unit);
    let ends = |is_wanted: &dyn Fn(&Entity) -> bool| {
        HashSet::from_iter(declared.iter().filter(|it| is_wanted(it)).map(|it| span_of(*it).end))
    };
    let top_level = unit.get_entity().get_children();
    let macros = top_level.iter().filter(|it| it.get_kind() == EntityKind::MacroExpansion);
    let in_linkage = |it: &&Entity| it.get_lexical_parent().is_some_and(|it| is_linkage(&it));
    let mut by_place = Vec::from_iter(
        declared.iter().filter(|it| !is_scope(it)).filter_map(|it| Some((place(it)?, *it))),
    );
    by_place.sort_by_key(|(place, _)| *place);
    let mut splitter = Splitter {
        tokens,
        function_ends: ends(&|it| is_function(it) && it.is_definition()),
        scope_ends: ends(&is_scope),
        namespace_starts: declared
            .iter()
            .filter(|it| is_namespace(it))
            .map(|it| span_of(*it).start)
            .collect(),
        namespace_ends: ends(&is_namespace),
        class_ends: ends(&is_class),
        enum_ends: ends(&|it| it.get_kind() == EntityKind::EnumDecl),
        macro_ends: macros.filter(|it| place(it).is_some()).map(|it| span_of(*it).end).collect(),
        starts: declared.iter().filter(|it| !in_linkage(it)).map(|it| span_of(*it).start).collect(),
        unclaimed: by_place,
        statements: Vec::new(),
    };
    splitter.split(0..tokens.len(), false);
    splitter.statements
}

/// The sets are of offsets in the text.
struct Splitter<'t, 'a, 'tu> {
    tokens: &'t [Token<'a>],
    function_ends: HashSet<usize>,
    scope_ends: HashSet<usize>,
    namespace_starts: HashSet<usize>,
    namespace_ends: HashSet<usize>,
    class_ends: HashSet<usize>,
    enum_ends: HashSet<usize>,
    macro_ends: HashSet<usize>,
    starts: HashSet<usize>,
    /// The entities that are in no statement yet, by their places.
    unclaimed: Vec<(usize, Entity<'tu>)>,
    statements: Vec<Statement<'a, 'tu>>,
}

impl<'a, 'tu> Splitter<'_, 'a, 'tu> {
    /// Adds the statements among some tokens. In a class, the fields and all else that has a part
    /// in its layout are returned instead.
    fn split(&mut self, mut rest: Range<usize>, is_in_class: bool) -> Statement<'a, 'tu> {
        let mut of_class = Statement::default();
        while !rest.is_empty() {
            let mut statement = self.take(&mut rest);
            let first = self.unclaimed.partition_point(|(at, _)| *at < statement.range.start);
            let end = self.unclaimed.partition_point(|(at, _)| *at < statement.range.end);
            statement.entities.extend(self.unclaimed.drain(first..end).map(|(_, it)| it));
            let is_layout = |it: &Entity| {
                it.get_kind() == EntityKind::FieldDecl || it.is_anonymous_record_decl()
            };
            let is_named = |it: &Entity| it.get_name().is_some();
            if is_in_class
                && (statement.entities.iter().any(is_layout)
                    || !statement.entities.iter().any(is_named))
            {
                of_class.words.extend(statement.words);
            } else if !statement.words.is_empty() {
                self.statements.push(statement);
            }
        }
        of_class
    }

    /// Takes one statement off the start of `rest`. A namespace has no words.
    fn take(&mut self, rest: &mut Range<usize>) -> Statement<'a, 'tu> {
        let (tokens, mut words) = (self.tokens, Vec::new());
        let (start, own_start) = (tokens[rest.start].lead, tokens[rest.start].span.start);
        loop {
            let (first, last) = (rest.start, self.closing(rest.start, rest.end));
            let (inside, end) = (first + 1..last, tokens[last].span.end);
            let is_braced = tokens[first].text == "{" && !self.function_ends.contains(&end);
            rest.start = last + 1;
            // A macro that opens or closes a namespace belongs to nothing around it.
            if self.macro_ends.contains(&end)
                && (self.namespace_starts.contains(&own_start)
                    || self.namespace_ends.contains(&end))
            {
                return Statement::default();
            }
            if is_braced && self.class_ends.contains(&end) {
                words.extend(self.split(inside, true).words);
            } else if is_braced && self.scope_ends.contains(&end) {
                self.split(inside, false);
                return Statement::default();
            } else {
                words.extend(tokens[first..=last].iter().map(|it| it.text));
            }
            let next = tokens[rest.clone()].first();
            let is_type = self.class_ends.contains(&end) || self.enum_ends.contains(&end);
            let is_over = match (tokens[last].text, next) {
                (";", _) | (_, None) => true,
                (":", _) => matches!(words[..], ["public" | "protected" | "private", _]),
                _ if self.function_ends.contains(&end) => true,
                ("}", Some(next)) => !is_type && ![";", ",", "{", "catch"].contains(&next.text),
                // A macro may bring its own semicolon.
                (_, Some(next)) => {
                    self.macro_ends.contains(&end) && self.starts.contains(&next.span.start)
                }
            };
            if is_over {
                return Statement { range: start..end, words, entities: Vec::new() };
            }
        }
    }

    /// The token that closes the bracket at `first`, or that one if it is none.
    fn closing(&self, first: usize, end: usize) -> usize {
        let mut depth = 0;
        let closes = |&at: &usize| {
            depth += match self.tokens[at].text {
                "(" | "[" | "{" => 1,
                ")" | "]" | "}" => -1,
                _ => 0,
            };
            depth <= 0
        };
        (first..end).find(closes).unwrap_or(end - 1)
    }
}

pub fn has_attribute(entity: &Entity, kind: EntityKind) -> bool {
    entity.get_children().iter().any(|it| it.get_kind() == kind)
}

pub fn is_template(function: &Entity) -> bool {
    function.get_kind() == EntityKind::FunctionTemplate || function.get_template().is_some()
}
