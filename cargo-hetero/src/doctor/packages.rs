//! The only list of the system packages that hetero needs, and how to install them.

use std::process::Command;

use crate::shell;

/// Something that a package can provide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Compiler,
    Libclang,
    OpenMpi,
    Mpich,
    OpenCl,
    Oclgrind,
    Shellcheck,
    Valgrind,
    Libfabric,
    Rusticl,
    CxxCompiler,
    NumPy,
}

impl Need {
    /// For apt, dnf, pacman and Homebrew. Empty where the manager has none.
    fn packages(self) -> [&'static str; 4] {
        match self {
            Self::Compiler => ["gcc libc6-dev", "gcc", "gcc", "gcc"],
            Self::Libclang => ["libclang-dev", "clang-devel", "clang", "llvm"],
            Self::OpenMpi => ["libopenmpi-dev openmpi-bin", "openmpi-devel", "openmpi", "open-mpi"],
            Self::Mpich => ["libmpich-dev mpich", "mpich-devel", "", "mpich"],
            Self::OpenCl => {
                ["pocl-opencl-icd ocl-icd-libopencl1", "pocl ocl-icd", "pocl ocl-icd", "pocl"]
            }
            Self::Oclgrind => ["oclgrind", "", "", ""],
            Self::Shellcheck => ["shellcheck", "ShellCheck", "shellcheck", "shellcheck"],
            Self::Valgrind => ["valgrind", "valgrind", "valgrind", ""],
            Self::Libfabric => ["libfabric1", "libfabric", "libfabric", "libfabric"],
            Self::Rusticl => ["mesa-opencl-icd", "mesa-libOpenCL", "opencl-mesa", ""],
            Self::CxxCompiler => ["g++", "gcc-c++", "gcc", ""],
            Self::NumPy => ["python3-numpy", "python3-numpy", "python-numpy", "numpy"],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manager {
    Apt,
    Dnf,
    Pacman,
    Homebrew,
}

impl Manager {
    pub const ALL: [Self; 4] = [Self::Apt, Self::Dnf, Self::Pacman, Self::Homebrew];

    pub fn of_this_machine() -> Option<Self> {
        Self::ALL.into_iter().find(|manager| which::which(manager.install()[0]).is_ok())
    }

    fn install(self) -> &'static [&'static str] {
        match self {
            Self::Apt => &["apt-get", "install", "-y", "--no-install-recommends"],
            Self::Dnf => &["dnf", "install", "-y"],
            Self::Pacman => &["pacman", "-S", "--needed", "--noconfirm"],
            Self::Homebrew => &["brew", "install"],
        }
    }

    /// The command that provides `needs`, unless this manager has none of them.
    pub fn mend(self, needs: &[Need]) -> Option<Command> {
        let packages = needs.iter().flat_map(|it| it.packages()[self as usize].split_whitespace());
        let packages: Vec<_> = packages.collect();
        (!packages.is_empty()).then(|| self.privileged(&[self.install(), &packages].concat()))
    }

    /// What must come first on a machine that has never installed anything.
    pub fn refresh(self) -> Option<Command> {
        (self == Self::Apt).then(|| self.privileged(&["apt-get", "update"]))
    }

    /// What is left to do once the packages are there.
    pub fn afterwards(self, needs: &[Need]) -> Option<&'static str> {
        (self == Self::Dnf && needs.contains(&Need::OpenMpi))
            .then_some("then put Open MPI on the PATH, with `module load mpi`")
    }

    fn privileged(self, words: &[&str]) -> Command {
        let is_direct = shell::is_root() || self == Self::Homebrew;
        let mut command = Command::new(if is_direct { words[0] } else { "sudo" });
        command.args(&words[usize::from(is_direct)..]);
        command
    }
}
