//! The user's identity, and access control lists (ACLs) that admit only that user.

use std::ffi::c_void;
use std::os::windows::io::{AsRawHandle, BorrowedHandle};
use std::path::Path;
use std::ptr::{null, null_mut};
use std::sync::OnceLock;
use std::{io, slice};

use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW, GetNamedSecurityInfoW,
    GetSecurityInfo, SDDL_REVISION_1, SE_FILE_OBJECT, SE_KERNEL_OBJECT, SetNamedSecurityInfoW,
};
use windows_sys::Win32::Security::{
    ACCESS_ALLOWED_ACE, ACL, DACL_SECURITY_INFORMATION, GetAce, GetSecurityDescriptorControl,
    GetSecurityDescriptorDacl, GetTokenInformation, OWNER_SECURITY_INFORMATION,
    PROTECTED_DACL_SECURITY_INFORMATION, PSID, SE_DACL_PROTECTED, SECURITY_ATTRIBUTES, TOKEN_QUERY,
    TOKEN_USER, TokenUser, UNPROTECTED_DACL_SECURITY_INFORMATION,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

use super::{check, check_code, own, wide, wide_path};

/// The system and the administrators can take any file, so their access makes none less private.
const SUPERUSERS: [&str; 2] = ["S-1-5-18", "S-1-5-32-544"];
const ACCESS_ALLOWED: u8 = 0;

/// Memory that the system has allocated for its caller.
struct Allocation(*mut c_void);

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: It came from a call that asks for `LocalFree`, or is null.
        unsafe { LocalFree(self.0) };
    }
}

/// Says who owns an object and who may use it.
pub(super) struct Descriptor(Allocation);

impl Descriptor {
    /// The user owns it and has all access. It inherits nothing, and what is created in a folder inherits this.
    pub fn private(is_folder: bool) -> io::Result<Self> {
        let (user, inheritance) = (user()?, if is_folder { "OICI" } else { "" });
        let text = wide(format!("O:{user}D:P(A;{inheritance};FA;;;{user})"))?;
        let mut made = Allocation(null_mut());
        // SAFETY: The text ends in NUL, and the size is optional.
        check(unsafe {
            ConvertStringSecurityDescriptorToSecurityDescriptorW(
                text.as_ptr(),
                SDDL_REVISION_1,
                &mut made.0,
                null_mut(),
            )
        })?;
        Ok(Self(made))
    }

    pub fn of_file(path: &Path) -> io::Result<Self> {
        let (name, mut found, none) = (wide_path(path)?, Allocation(null_mut()), null_mut());
        // SAFETY: The name ends in NUL, and the null pointers are for parts that are optional.
        check_code(unsafe {
            GetNamedSecurityInfoW(
                name.as_ptr(),
                SE_FILE_OBJECT,
                DACL_SECURITY_INFORMATION,
                none,
                none,
                none.cast(),
                none.cast(),
                &mut found.0,
            )
        })?;
        Ok(Self(found))
    }

    /// For a call that creates an object. They are valid for as long as `self` is.
    pub fn attributes(&self) -> SECURITY_ATTRIBUTES {
        let length = size_of::<SECURITY_ATTRIBUTES>() as u32;
        SECURITY_ATTRIBUTES { nLength: length, lpSecurityDescriptor: self.0.0, bInheritHandle: 0 }
    }

    /// Gives its ACL to a file or a folder.
    pub fn apply_to(&self, path: &Path) -> io::Result<()> {
        let (name, list, mut control) = (wide_path(path)?, self.list()?, 0);
        // SAFETY: The descriptor is valid.
        check(unsafe { GetSecurityDescriptorControl(self.0.0, &mut control, &mut 0) })?;
        let inheritance = match control & SE_DACL_PROTECTED {
            0 => UNPROTECTED_DACL_SECURITY_INFORMATION,
            _ => PROTECTED_DACL_SECURITY_INFORMATION,
        };
        let parts = DACL_SECURITY_INFORMATION | inheritance;
        // SAFETY: The name ends in NUL, and the list lies in the descriptor.
        check_code(unsafe {
            SetNamedSecurityInfoW(name.as_ptr(), SE_FILE_OBJECT, parts, null_mut(), null_mut(), list, null())
        })
    }

    /// Whether it admits no other ordinary user. With no list at all, it admits everyone.
    pub fn is_private(&self) -> io::Result<bool> {
        // SAFETY: The list lies in the descriptor.
        let Some(list) = (unsafe { self.list()?.as_ref() }) else { return Ok(false) };
        for index in 0..list.AceCount {
            let mut entry = null_mut();
            // SAFETY: The index is below the count.
            check(unsafe { GetAce(list, index.into(), &mut entry) })?;
            let entry = entry.cast::<ACCESS_ALLOWED_ACE>();
            // SAFETY: Every entry starts with a header, and one of this type ends in a SID.
            let admitted = unsafe {
                ((*entry).Header.AceType == ACCESS_ALLOWED)
                    .then(|| sid_text((&raw mut (*entry).SidStart).cast()))
            };
            let user = user()?;
            if admitted.transpose()?.is_some_and(|sid| sid != user && !SUPERUSERS.contains(&sid.as_str())) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn list(&self) -> io::Result<*mut ACL> {
        let mut list = null_mut();
        // SAFETY: The descriptor is valid.
        check(unsafe { GetSecurityDescriptorDacl(self.0.0, &mut 0, &mut list, &mut 0) }).map(|()| list)
    }
}

/// Whether this user owns the object. Nobody else can create one that they own.
pub(super) fn is_users(handle: BorrowedHandle<'_>) -> io::Result<bool> {
    let (mut owner, mut found, none) = (null_mut(), Allocation(null_mut()), null_mut());
    // SAFETY: The handle is open, and the null pointers are for parts that are optional.
    check_code(unsafe {
        GetSecurityInfo(
            handle.as_raw_handle(),
            SE_KERNEL_OBJECT,
            OWNER_SECURITY_INFORMATION,
            &mut owner,
            none,
            none.cast(),
            none.cast(),
            &mut found.0,
        )
    })?;
    // SAFETY: The owner lies in `found`.
    Ok(!owner.is_null() && unsafe { sid_text(owner) }? == user()?)
}

/// The user's security identifier (SID), such as `S-1-5-21-…`.
pub(super) fn user() -> io::Result<&'static str> {
    static USER: OnceLock<String> = OnceLock::new();
    if let Some(user) = USER.get() {
        return Ok(user);
    }
    // A SID has at most 68 bytes.
    let (mut token, mut buffer) = (null_mut(), [0_usize; 32]);
    // SAFETY: The token is new. The buffer is aligned, has the given size, and holds the SID that it points to.
    let text = unsafe {
        check(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
        let (token, size) = (own(token)?, size_of_val(&buffer) as u32);
        check(GetTokenInformation(
            token.as_raw_handle(),
            TokenUser,
            buffer.as_mut_ptr().cast(),
            size,
            &mut 0,
        ))?;
        sid_text((*buffer.as_ptr().cast::<TOKEN_USER>()).User.Sid)?
    };
    Ok(USER.get_or_init(|| text))
}

/// # Safety
///
/// `sid` must point to a SID.
unsafe fn sid_text(sid: PSID) -> io::Result<String> {
    let mut text = null_mut();
    // SAFETY: The system allocates the text, which ends in NUL.
    unsafe {
        check(ConvertSidToStringSidW(sid, &mut text))?;
        let _allocation = Allocation(text.cast());
        let length = (0..).take_while(|at| *text.add(*at) != 0).count();
        Ok(String::from_utf16_lossy(slice::from_raw_parts(text, length)))
    }
}
