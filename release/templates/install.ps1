# Installs brainbox @VERSION@ in %LOCALAPPDATA%\Programs\brainbox, and adds that folder to the user's PATH.
# With BRAINBOX_INSTALL_DIR it goes there, and the PATH is left alone.

# In a block of its own, so that `iex` leaves no setting behind in the user's session.
& {
    $ErrorActionPreference = 'Stop'
    $ProgressPreference = 'SilentlyContinue'
    $url = '@URL@'
    $wanted = '@WINDOWS_CHECKSUM@'
    $name = 'brainbox-win32-x64.zip'

    function Add-ToPath([string] $folder) {
        # Through the registry, since .NET would spell out the variables in the other entries.
        $key = Get-Item 'HKCU:\Environment'
        $entries = @($key.GetValue('Path', '', 'DoNotExpandEnvironmentNames') -split ';' | Where-Object { $_ })
        if ($entries -notcontains $folder) {
            Set-ItemProperty 'HKCU:\Environment' Path (($entries + $folder) -join ';') -Type ExpandString
            # This call tells Explorer that the environment has changed.
            [Environment]::SetEnvironmentVariable('BRAINBOX_INSTALLING', [NullString]::Value, 'User')
            $env:Path += ";$folder"
        }
    }

    # A 32-bit PowerShell has the machine's own processor in the first. Windows on Arm runs x64 programs.
    $processor = if ($env:PROCESSOR_ARCHITEW6432) { $env:PROCESSOR_ARCHITEW6432 } else { $env:PROCESSOR_ARCHITECTURE }
    if ($env:OS -ne 'Windows_NT' -or $processor -notin 'AMD64', 'ARM64' -or -not $wanted) {
        $system = [Environment]::OSVersion.Platform
        throw "brainbox was not installed: this installer has no binary for $system $processor"
    }
    $folder = if ($env:BRAINBOX_INSTALL_DIR) { $env:BRAINBOX_INSTALL_DIR } else { "$env:LOCALAPPDATA\Programs\brainbox" }
    $program = Join-Path $folder 'brainbox.exe'

    $scratch = New-Item -ItemType Directory (Join-Path ([IO.Path]::GetTempPath()) ([guid]::NewGuid()))
    try {
        $archive = Join-Path $scratch.FullName $name
        Invoke-WebRequest -UseBasicParsing "$url/$name" -OutFile $archive
        # Not Get-FileHash, which Windows PowerShell loses when a newer one has started it.
        $digest = [Security.Cryptography.SHA256]::Create().ComputeHash([IO.File]::ReadAllBytes($archive))
        $found = [BitConverter]::ToString($digest).Replace('-', '').ToLower()
        if ($found -ne $wanted) {
            throw "brainbox was not installed: the checksum of $name is $found, and should be $wanted"
        }
        Add-Type -AssemblyName System.IO.Compression.FileSystem
        [IO.Compression.ZipFile]::ExtractToDirectory($archive, $scratch.FullName)

        New-Item -ItemType Directory -Force $folder | Out-Null
        Move-Item -Force -LiteralPath (Join-Path $scratch.FullName 'brainbox/brainbox.exe') "$program.new"
        # A running daemon's binary can be moved aside, and not deleted. A later install deletes it.
        if (Test-Path -LiteralPath $program) {
            Move-Item -LiteralPath $program "$program.$([guid]::NewGuid()).old"
        }
        Move-Item -LiteralPath "$program.new" $program
        Get-ChildItem -LiteralPath $folder -Filter 'brainbox.exe.*.old' | Remove-Item -ErrorAction SilentlyContinue
    }
    finally {
        Remove-Item -Recurse -Force -LiteralPath $scratch.FullName -ErrorAction SilentlyContinue
    }

    if (-not $env:BRAINBOX_INSTALL_DIR) {
        Add-ToPath $folder
    }
    "brainbox @VERSION@ is installed as $program"
}
