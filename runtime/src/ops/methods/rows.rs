//! What the rows of the list of methods expand to.

/// The first of its arguments that is given.
macro_rules! first {
    ($first:expr $(, $others:expr)?) => {
        $first
    };
}

/// The start of a method's C function.
macro_rules! head {
    ($a:ident) => {
        "_0 NAME(CONTEXT, _1 a)"
    };
    ($a:ident $b:ident) => {
        "_0 NAME(CONTEXT, _1 a, _2 b)"
    };
    ($a:ident $b:ident $c:ident) => {
        "_0 NAME(CONTEXT, _1 a, _2 b, _3 c)"
    };
}

/// Gives one type the methods on the host.
macro_rules! implement {
    ($trait:ident for $type:ty {$(
        $name:ident($a:ident $(, $argument:ident: $of:ty)*) -> $output:ty $(where $bound:path)?
        { $c:literal } $(, after $check:expr)? $(=> $host:expr)?;
    )*}) => {
        const _: () = {
            type T = $type;

            impl $trait<T> for T {$(
                #[inline(always)]
                fn $name($a: T $(, $argument: $of)*) -> Result<$output, Fault> {
                    $($check?;)?
                    Ok(first!($($host,)? $a.$name($($argument),*)))
                }
            )*}
        };
    };
}

/// Makes each method an op.
macro_rules! declare {
    ($trait:ident, $class:path, {$(
        $name:ident($a:ident $(, $argument:ident: $of:ty)*) -> $output:ty $(where $bound:path)?
        { $c:literal } $(, after $check:expr)? $(=> $host:expr)?;
    )*}) => {
        pub(crate) trait $trait<T: Number> {
            $(fn $name($a: T $(, $argument: $of)*) -> Result<$output, Fault>;)*
        }

        $(
            #[derive(Clone, Copy, Debug)]
            struct $name;

            impl Sealed for $name {}

            // SAFETY: the op is a sealed one.
            unsafe impl<T: Number + $class $(+ $bound)?> HasFunction<{ id(stringify!($name)) }, (T, $($of,)*)> for T {
                type Returned = $output;
                type Receiver = Unchanged;

                #[inline(always)]
                fn op() -> impl Function<(T, $($of,)*), Output = $output> {
                    $name
                }

                fn never_fails(arguments: impl Fn(T) -> (T, $($of,)*)) -> bool {
                    arithmetic::extremes().into_iter().all(|it| $name.evaluate(arguments(it)).is_ok())
                }
            }

            impl<T: Number + $class $(+ $bound)?> Function<(T, $($of,)*)> for $name {
                type Output = $output;

                #[inline(always)]
                fn evaluate(&self, ($a, $($argument,)*): (T, $($of,)*)) -> Result<$output, Fault> {
                    <T as $trait<T>>::$name($a $(, $argument)*)
                }

                fn describe(&self, source: &mut Source) -> Hole {
                    source.may_fault |= !concat!($(stringify!($check))?).is_empty();
                    let text = concat!(head!($a $($argument)*), " { return ", $c, "; }");
                    source.function(text, &[<$output>::LAYOUT, T::LAYOUT $(, <$of>::LAYOUT)*].map(Hole::Type))
                }
            }
        )*
    };
}

macro_rules! names {
    ({$(
        $name:ident $parameters:tt -> $output:ty $(where $bound:path)?
        { $c:literal } $(, after $check:expr)? $(=> $host:expr)?;
    )*}) => { concat!($("`", stringify!($name), "` "),*) };
}

macro_rules! methods {
    ($($title:literal: trait $trait:ident: $class:path [$($type:ty),*] $rows:tt)*) => {
        /// The methods of numbers that an [`op!`](crate::op) may call.
        ///
        /// | Of | Methods |
        /// |---|---|
        $(#[doc = concat!("| ", $title, " | ", names!($rows), "|")])*
        pub mod device_methods {
            use super::*;

            $(
                declare!($trait, $class, $rows);
                $(implement!($trait for $type $rows);)*
            )*
        }
    };
}
