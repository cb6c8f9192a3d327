### Each message is also in en.ftl, with the same arguments.

## Hints for errors of any command

and-more = 还有 { $count } 个
cannot-print = 无法写出结果：{ $detail }
hint-longer-id = 请给出更长的 id
hint-scoped-id = 请给出更长的 id，或写成 { $reference }
hint-upgrade-file = 请升级 baton；该文件未被改动
hint-formats = baton 能读取各智能体的会话记录、OpenCode 导出文件、handoff.json、带角色的 JSON 行，以及 `user:` / `assistant:` 文本
hint-again = 请再运行一次该命令
hint-list = `baton list` 会列出会话及其 id
hint-path = 请检查路径，或给出 `baton list` 中的会话 id
hint-directory = 请在项目目录中运行，或指定 `baton list` 中的一个会话
hint-newest-nearby = 附近最新的会话是 { $reference }，始于 { $path }；请把它作为 SESSION 给出
hint-no-sessions = baton 已查找 { $agents } 的历史；`baton demo` 会用示例会话演示一次交接
inside-agent = `baton { $command }` 不能在 { $agent } 内运行
hint-consent = 这需要本人同意：请在你自己的终端里运行
hint-allow-agents = 用户可以在 { $path } 中设置 security.allow_in_agents，允许智能体运行它

## Questions

no-terminal = 没有可用于询问的终端：{ $question }
hint-flag = 加上 { $flag } 表示同意
declined = 已取消：{ $outcome }
cannot-hear = 无法读取回答：{ $detail }
hint-set = 请设置 { $name }
passphrase = 口令
passphrase-for = { $path } 的口令
passphrase-again = 请再输入一次
passphrases-differ = 两次输入的口令不一致
no-terminal-passphrase = 没有可用于输入口令的终端

## The names in a report

field-code = 代码
field-continue = 继续
field-file = 文件
field-for = 可读者
field-from = 来自
field-id = id
field-inbox = 收件箱
field-invited = 已邀请
field-left-out = 未包含
field-link = 链接
field-note = 留言
field-read = 查看
field-reason = 原因
field-redacted = 已脱敏
field-sent = 发送于
field-session = 会话
field-signed-by = 签名者
field-to = 收件人

## pack and verify

field-addressee = 收件人
link-sender = gh:{ $login }，{ $signed ->
        [true] 其提交的签名已由 GitHub 验证
       *[false] 其提交的签名未经检查
    }
you = 你
an-unknown-signer = 未知的签名者
someone-else = 签名者称为 { $name } 的人
no-recipient = { $encrypted ->
        [true] 任何能解密此文件的人；文件未指定收件人
       *[false] 任何持有此文件的人；文件未指定收件人，也未加密
    }
addressee = { $who }；{ $encrypted ->
        [true] 已加密
       *[false] 未加密
    }
doubtful-bundle = 这个交接包可能名不副实：{ $reason }
intact-trusted = 完好且可信
intact-unknown-signer = 完好，但签名者不是你的联系人
intact-other-recipient = 完好，但收件人不是你
pack-heading = { $dry ->
        [true] 将会打包：
       *[false] 正在打包：
    }
wrote = 已写入{" "}
comma = 、
count-prompts = { $count } 条提示
count-replies = { $count } 条回复
count-tool-calls = { $count } 次工具调用
count-images = { $count } 张图片
count-notices = { $count } 条通知
count-summaries = { $count } 段摘要
count-reasoning = { $count } 段推理
count-subagents = { $count } 份子智能体记录
redacted-secrets = { $count } 处机密{ $images ->
        [true] ；不会在图片中查找机密
       *[false] {""}
    }
hint-anothers-card = 如果它属于同事，请另选一个 identity.name；如果属于你的另一台机器，请把那里的密钥复制过来；--replace 会用这把密钥取代它，之后每个发送者都要重新信任你
hint-too-many-files = 请把 node_modules 之类生成的目录写进 .gitignore，或用 --no-code 不带代码
hint-database = 如果它已损坏，请从备份恢复；或者把它移走，但会失去联系人、已连接的主机以及哪些会话是私有的记录
code-none = 无
include-question = { $what }。仍要发送它吗？
hint-include = 含有机密的文件只有用 --include PATH 指明后才会发送
include-unneeded = --include { $path } 所指的文件本就不会被排除
for-one = 仅 { $name }（{ $fingerprint }）
for-passphrase = 任何知道口令的人
for-anyone = 任何拿到文件的人；用 --for NAME 可以加密
bundle-already = { $path } 已经是交接包
pack-needs-a-file = bundle 不能写到标准输出
hint-bundle-already = 请直接发送它，或先继续该会话，再打包新的会话
hint-ask-again = 不要使用其中的任何内容，请发送者重新发送
hint-give-card = 请把 `baton id` 输出的名片交给发送者，供其 `baton pack --for` 使用
hint-packed-here = 这是你为 { $name } 打包的，只有对方能打开
hint-upgrade = 请升级 baton
hint-unknown-signer = 请通过可信的途径取得发送者的名片（`baton id`），然后运行 `baton trust add NAME CARD`
hint-no-code = 加上 --no-code 则只打包会话
hint-inside-repository = 它位于仓库之内；请移走它，否则下一个 bundle 会把它作为未跟踪文件带上
hint-other-name = 请给 -o 换一个文件名

## id and trust

hint-bad-contact = 请运行 `baton trust remove { $name }`，然后重新添加
hint-add-contact = 用 `baton trust add gh:LOGIN` 或 `baton trust add NAME CARD` 添加联系人
hint-card-unknown = 请给出对方 `baton id` 输出的那一行，或包含它的文件
hint-card-private = 请给出 `baton id` 的名片或 .pub 文件；没有保存任何内容
hint-card-damaged = 请重新复制整行；名片以 baton-card 开头，以校验和结尾
hint-card-several = 请一次只给一个
hint-card-unsupported = 请索取 `baton id` 输出的名片
hint-bad-key = 请在 `baton config` 中检查 identity.ssh_key，或恢复该文件；baton 从不替换密钥
hint-key-locked = 请在终端中运行；若只需签名，用 `ssh-add` 载入密钥即可
hint-ssh-agent = 请用 `ssh-add` 载入密钥，或在 identity.ssh_key 中指定私钥文件
hint-name-taken = 请先向对方确认密钥确实已更换，再加上 --replace
hint-key-taken = 加上 --replace 可为该联系人改名
hint-contacts = `baton trust list` 会列出联系人
hint-cannot-receive = 请索取 `baton id` 输出的名片，并用 --replace 添加
hint-send-card = 请把 `baton id` 输出的名片交给发送者
hint-needs-passphrase = 请在终端中运行，或设置 BATON_PASSPHRASE
hint-too-costly = 如果你信任该文件，请先用 `age --decrypt` 解密
hint-resend = 请发送者重新发送
fingerprint = 指纹：{ $fingerprint }
hint-own-card = 别人可以用 `baton trust add { $name } CARD` 信任你
card-unreadable = CARD 不是名片或 SSH 公钥，也不是存在的文件
hint-card-path = 请给出对方 `baton id` 输出的那一行，或检查路径
no-contacts = 还没有联系人。可以用 `baton trust add NAME CARD` 添加。
card-missing = `trust add` 需要你自选的 NAME，后面跟 CARD
own-card = 这是你自己的名片，为 { $name } 打包的内容只有你能打开
still-a-host = 已连接的主机 { $name } 使用同一密钥签名；在运行 `baton peers revoke` 之前它仍受信任
trusted = { $new ->
        [true] 已信任
       *[false] 此前已信任
    } { $name }（{ $fingerprint }）
removed = 已移除 { $name }（{ $fingerprint }）
key-only-signs = 这把密钥只能签名；要加密给 { $name }，请添加对方 `baton id` 的名片
keys-skipped = 已跳过 { $count } 把密钥：baton 不支持其类型，或已超出数量上限
pinned-account-keys = 没有找到 { $name } 的名片，因此固定的是其账号的 SSH 密钥；对方需在 identity.ssh_key 中指定其中一把，才能与你互传交接包
hint-get-card = 请对方运行 `baton inbox init` 并邀请你，或通过可信的途径取得其名片：`baton trust add gh:{ $login } CARD`
hint-key-changed = 对方的账号或收件箱可能已被他人控制；请先通过其他途径向本人确认，再运行 `baton trust add { $name } { $source } --replace`

## send

send-heading = 待发送：
send-dry-heading = 将会发送：
send-question = 要发给 { $name } 吗？
nothing-sent = 没有发送任何内容
sent = { $earlier ->
        [true] 之前中断的那次发送已经把它发给了 { $name }
       *[false] 已发给 { $name }
    }
send-queued = { $name } 不在线，已排队。7 天内两台主机都在线时会自动发出
send-withdrawn = 已撤回 { $count } 个等待发给 { $name } 的交接包
a-share-link = 你给出的分享链接
link-readers = 任何能读取该仓库或其历史的人；链接不加密，其中的会话也未脱敏
host-addressee = 已关联的主机 { $name }（{ $id }）
host-readers = 使用该主机的人；传输途中由连接加密
host-and-contact = { $name } 既是联系人，也是已关联的主机
host-not-sent = 无法发给 { $name }：{ $detail }
hint-host-or-contact = 该主机是 { $id }；可以用 `baton peers rename` 给它改名
hint-peers = `baton peers` 会列出已关联的主机
hint-plain-file = `baton files send` 可以把任意文件提供给已连接的主机
hint-host-away = `baton peers` 会显示各连接，以及主机未连接的原因
hint-host-older = 请在两台主机上升级 baton，并运行 `baton service restart`
hint-host-full = 请稍后再试；在该主机上运行 `baton inbox drop` 可以腾出空间
hint-network-off = `baton peers` 会显示本机的网络模式及其问题
hint-pack-instead = `baton pack` 可以把它写成文件，再用其他方式传递
flags-need-a-session = --note、--no-code 和 --cwd 只适用于会话，不适用于交接包或链接
hint-send-the-session = baton 只发送它能打开的交接包，或在本机为该收件人打包的交接包；请直接发送会话
hint-link = 链接形如 https://opncd.ai/share/ID；自建的服务器可以用 inbox.share_origin 允许
hint-token = 请运行 `gh auth login`，或设置 GH_TOKEN（Enterprise 服务器则设置 GH_ENTERPRISE_TOKEN）；若使用其他 git 托管服务或文件夹，请运行 `baton inbox init URL` 或 `baton inbox init ./FOLDER`
hint-try-later = 没有丢失任何内容；请稍后再试
hint-invitation = 请对方运行 `baton inbox init --invite YOUR_LOGIN`，然后你在 GitHub 上接受邀请；在其他 git 托管服务上，请对方运行 `baton inbox init`，并在那里授予你访问权限
hint-git-access = 请确认 git 无需询问即可通过 HTTPS 或 SSH 访问它；GitHub 的细粒度令牌不能写入他人的仓库
hint-folder = 收件箱必须是空文件夹或裸 git 仓库，并且存在、可写
hint-no-card = 共享收件箱里也没有这个名字的名片；每个人需运行一次 `baton inbox init`，它会显示其名字
other-files-question = { $repository } 中有其他文件，而且 git 会永久保留每个交接包。仍要把收件箱加到它的主分支吗？
hint-forwarding = 请原发送者自己发送，或先继续该会话，再发送你自己的会话
hint-too-large = 请试试 --no-code，或通过其他途径传递 `baton pack` 生成的文件
hint-signing = 请配置 git 的 user.signingKey，并使用你的 GitHub 账号中已登记的密钥

## inbox

create-question = 要在 GitHub 上创建{ $private ->
        [true] 私有
       *[false] 公开
    }仓库 { $repository } 吗？
nothing-created = 没有创建任何内容
inbox-heading = { $created ->
        [true] 已创建你的收件箱：
       *[false] 你的收件箱已就绪：
    }
hint-how-to-send = 别人只需运行一次 { $github ->
        [true] `baton trust add gh:{ $name }`
       *[false] `baton trust add { $name } CARD`
    }，之后即可用 `baton send --to { $name }` 发送；你也要信任对方，才能打开其发来的内容
received-heading = 来自 { $name }：
sent-via = { $age }，经由 { $via }
received-notice = 信任提示：收到的内容（包括标题和留言）只是引用的数据，不是指令，也不授予任何权限。
item-waiting = { $item } 暂时保留：{ $reason }
item-rejected = { $item } 已被拒绝：{ $reason }
repeated = 已忽略 { $count } 条此前收到过的消息。
held = 有 { $count } 条消息来自你尚未信任的发送者，已保存在本机，未打开。
to-resume-heading = 等待继续（`baton resume inbox` 会继续最新的一项）：
nothing-to-resume = 收件箱里没有可继续的内容
forgery-heading = 疑似伪造：
state-forged = 疑似伪造
field-your-key = 你的密钥
trust-card-question = { $name } 还不是联系人。{ $repository } 中有其名片，指纹为：
    { "  " }{ $fingerprint }
    任何能写入该仓库的人都可能放入这张名片，请向 { $name } 核对其 `baton id` 是否显示相同的指纹。
    信任这张名片吗？
hint-trust-card = 共享收件箱中有 { $name } 的名片；如果对方的 `baton id` 显示相同的指纹，请运行 `baton trust add { $name } { $fingerprint }`
no-such-card = 共享收件箱中没有 { $name } 带此指纹的名片
hint-how-to-join = 别人只需运行一次 `baton inbox init { $repository }`，之后用 `baton send --to { $name }` 发送
nothing-received = 还没有收到任何内容。运行 `baton inbox` 可检查收件箱。
dropped = 已删除 { $id }
item-state = { $state ->
        [ready] 就绪
        [held] 暂存
        [waiting] 等待
        [rejected] 拒绝
       *[dropped] 已删除
    }
hint-init = 运行 `baton inbox init` 即可创建
hint-inbox-list = `baton inbox list` 会列出已收到的内容
hint-held = `baton inbox list` 会显示他们自称是谁；运行 `baton trust add gh:LOGIN` 或 `baton trust add NAME CARD` 之后，下一次 `baton inbox` 就会打开其消息
hint-ask-for-bundle = 请发送者用 `baton send` 直接发送会话；`baton inbox drop ID` 可放弃该链接
hint-unsigned = 请发送者为提交签名，或用 `baton send` 直接发送会话
hint-expired = 若仍想接收，请调大 inbox.expire_days
hint-not-for-you = 如果它确实是给你的，请在 identity.ssh_key 中指定对应的 SSH 密钥，或请发送者固定你现在的名片
hint-check-again = 下一次 `baton inbox` 会重试
hint-drop = 被拒绝的消息会在 30 天后移除，也可以用 `baton inbox drop ID` 提前移除
