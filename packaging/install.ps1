<#
.SYNOPSIS
Installs or upgrades baton from a release, on Windows.

.PARAMETER From
The URL or the folder where the release's files are.

.PARAMETER To
The folder for baton.exe.

.PARAMETER NoPath
Do not add that folder to your PATH.
#>
param(
    [string] $From = '@RELEASE_URL@',
    [string] $To = (Join-Path (Join-Path $HOME '.local') 'bin'),
    [switch] $NoPath
)

# In a block of its own, so that `irm | iex` leaves the user's preferences as they were.
& {
    $ErrorActionPreference = 'Stop'
    $ProgressPreference = 'SilentlyContinue'

    function Get-ReleaseFile([string] $Name, [string] $Folder) {
        $path = Join-Path $Folder $Name
        if ($From -match '://') {
            Invoke-WebRequest -UseBasicParsing -Uri "$From/$Name" -OutFile $path
        } else {
            Copy-Item -LiteralPath (Join-Path $From $Name) -Destination $path
        }
        $path
    }

    function Add-ToUserPath([string] $Folder) {
        # Read from the registry, so that the variables in it stay variables.
        $old = (Get-Item 'HKCU:\Environment').GetValue('Path', '', 'DoNotExpandEnvironmentNames')
        if ([Environment]::ExpandEnvironmentVariables($old).Split(';') -notcontains $Folder) {
            Set-ItemProperty 'HKCU:\Environment' -Name Path -Value "$old;$Folder".Trim(';') -Type ExpandString
            # This call tells Explorer that the variables have changed.
            [Environment]::SetEnvironmentVariable('BATON_INSTALLING', [NullString]::Value, 'User')
            $env:Path += ";$Folder"
            Write-Output "Added $Folder to your PATH. Terminals that are already open do not have it yet."
        }
    }

    if (-not $From -or $From.StartsWith('@')) { throw "Say where the release's files are, with -From URL_OR_FOLDER." }
    $machine = if ($env:PROCESSOR_ARCHITECTURE -eq 'ARM64') { 'aarch64' } else { 'x86_64' }
    $work = (New-Item -ItemType Directory (Join-Path ([IO.Path]::GetTempPath()) ([Guid]::NewGuid()))).FullName
    try {
        $pattern = "^([0-9a-f]{64}) [ *](baton-[^/\\]*-$machine-pc-windows-\w+)\.zip$"
        $line = Get-Content -LiteralPath (Get-ReleaseFile 'SHA256SUMS' $work) | Select-String $pattern | Select-Object -Last 1
        if (-not $line) { throw "That release has no archive for Windows on $machine." }
        $sum, $name = $line.Matches[0].Groups[1].Value, $line.Matches[0].Groups[2].Value
        $archive = Get-ReleaseFile "$name.zip" $work
        if ((Get-FileHash -LiteralPath $archive -Algorithm SHA256).Hash -ne $sum) {
            throw "$name.zip does not match its checksum, so nothing was installed."
        }
        Expand-Archive -LiteralPath $archive -DestinationPath $work

        $folder = (New-Item -ItemType Directory -Force $To).FullName
        $program = Join-Path $folder 'baton.exe'
        Move-Item -Force -LiteralPath (Join-Path (Join-Path $work $name) 'baton.exe') -Destination "$program.new"
        # A program that is running can be renamed, but not replaced. The next upgrade removes what this one cannot.
        if (Test-Path -LiteralPath $program) { Rename-Item -LiteralPath $program "baton.exe.$([Guid]::NewGuid()).old" }
        Rename-Item -LiteralPath "$program.new" 'baton.exe'
        Get-ChildItem -LiteralPath $folder -Filter 'baton.exe.*.old' | Remove-Item -ErrorAction SilentlyContinue

        Write-Output "Installed $name as $program"
        if (-not $NoPath) { Add-ToUserPath $folder }
        Write-Output 'Try it with: baton demo'
    } finally {
        Remove-Item -Recurse -Force -LiteralPath $work
    }
}
